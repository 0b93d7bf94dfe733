@echo off
rem Puts this bundle in the current user's Start menu, and opens .regviz files with it.
rem Run it again after moving the bundle. "install.cmd --remove" undoes it.
setlocal
set "CLASSES=HKCU\Software\Classes"
set "SHORTCUT=%APPDATA%\Microsoft\Windows\Start Menu\Programs\regviz.lnk"
if "%~1"=="--remove" (
    reg delete "%CLASSES%\.regviz" /f
    reg delete "%CLASSES%\regviz.project" /f
    del "%SHORTCUT%"
    exit /b
)
for %%P in ("%~dp0..\regviz-window.exe") do set "PROGRAM=%%~fP"
if not exist "%PROGRAM%" (
    echo There is no "%PROGRAM%". Run the copy of this script that is in the bundle.
    exit /b 1
)
reg add "%CLASSES%\.regviz" /ve /d "regviz.project" /f
reg add "%CLASSES%\regviz.project" /ve /d "regviz project" /f
reg add "%CLASSES%\regviz.project\DefaultIcon" /ve /d "%PROGRAM%,0" /f
reg add "%CLASSES%\regviz.project\shell\open\command" /ve /d "\"%PROGRAM%\" \"%%1\"" /f
cscript //nologo //E:JScript "%~dp0shortcut.js" "%SHORTCUT%" "%PROGRAM%"
