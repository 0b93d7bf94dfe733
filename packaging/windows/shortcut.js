// Used by install.cmd, since a batch file cannot make a shortcut. Arguments: SHORTCUT PROGRAM
var shortcut = WScript.CreateObject("WScript.Shell").CreateShortcut(WScript.Arguments.Item(0));
shortcut.TargetPath = WScript.Arguments.Item(1);
shortcut.Save();
