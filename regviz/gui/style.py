"""The look of the widgets, from the same theme as the plots."""

from PySide6.QtWidgets import QWidget

from regviz.base.package import RESOURCES
from regviz.figures.core.theme import DARK, Theme

_SHEET = """
QWidget {{ color: {text}; selection-background-color: {accent}; selection-color: {paper}; }}
QWidget:disabled {{ color: #8c95a1; }}
QMainWindow, QDialog, QScrollArea, QWidget#sidebar {{ background: {window}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QFileDialog QToolButton {{ background: #dfe2e8; }}
QMenu, QAbstractItemView, QPlainTextEdit, QTextBrowser {{
    background: {paper}; alternate-background-color: {stripe};
}}
QMenu {{ border: 1px solid {edge}; padding: 4px 0; }}
QMenu::item {{ padding: 4px 22px 4px 18px; }}
QMenu::item:selected {{ background: {tint}; color: {text}; }}
QMenu::indicator {{ margin-left: 6px; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 4px 0; }}
QTableView {{ selection-background-color: {selected}; selection-color: {text}; }}
QTableView#inset {{ border: none; }}
QHeaderView {{ background: {paper}; }}
QLineEdit#number {{ padding: 3px 3px; min-width: {number}px; max-width: {number}px; }}
QScrollArea#controls {{ min-width: {sidebar}px; }}
QLabel#field {{ min-width: {label}px; }}
QFrame#lessons {{ min-width: {lesson}px; max-width: {lesson}px; }}
QFrame#lessons[reading="true"] {{ min-width: {page}px; max-width: {page}px; border-radius: 0; }}
QLineEdit {{ placeholder-text-color: {muted}; }}
QCheckBox::indicator, QListView::indicator {{
    width: {box}px; height: {box}px;
    background: {paper}; border: 1px solid {muted}; border-radius: 3px;
}}
QCheckBox::indicator:checked, QListView::indicator:checked {{
    background: #4a6da3; border-color: #4a6da3; image: url("{resources}/tick.svg");
}}
QListView::item {{ min-height: 21px; }}
QCheckBox:focus {{ background: {tint}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 4px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 4px; }}
QScrollBar {{ background: transparent; }}
QAbstractScrollArea::corner {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 11px; }}
QScrollBar:horizontal {{ height: 11px; }}
QScrollBar::handle {{ background: {edge}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}

QFrame#card {{ background: {paper}; border: 1px solid {line}; border-radius: 7px; }}
QScrollArea#controls QWidget, QFrame#lessons QWidget, QLabel#tip, QToolTip,
#top QWidget, #strip QWidget, #messages QWidget, QMenu,
#body .QLabel, #body ElidedLabel, #body QPushButton, #body QToolButton, #body QCheckBox,
#body QComboBox, #body QLineEdit, #body QTabBar, #body QAbstractItemView {{
    font-size: {medium}pt;
}}
#body QHeaderView {{ font-size: {small}pt; }}
#body PlotView QToolButton, #body PlotView QComboBox {{ font-size: {tools}pt; }}
QLabel#heading {{ font-weight: 600; }}
QWidget#muted {{ color: {muted}; }}
QLabel#problem {{ color: {alarm}; }}
QLabel#tip, QToolTip {{
    color: {paper}; background: {text}; border: none; border-radius: 4px; padding: 4px 7px;
}}
QFrame#rule {{ background: {line}; max-height: 1px; min-height: 1px; }}
QScrollArea#lesson, QWidget#lesson {{ background: {tint}; }}
QFrame#lessons RichText, QFrame#lessons QLabel#heading, QFrame#lessons QLabel#done,
#lessons QFrame#card QLineEdit {{
    font-size: {reading}pt;
}}
QFrame#lessons RichText#terms {{ font-size: {tools}pt; }}
QLabel#done, RichText#result {{ color: {success}; }}
RichText#hint {{ color: {caution}; }}
QLabel#done {{ font-weight: 600; }}
QToolButton#dot {{
    min-width: {dot}px; max-width: {dot}px; min-height: {dot}px; max-height: {dot}px; padding: 0;
    background: {paper}; color: {text}; border: 2px solid {paper}; border-radius: {dot_radius}px;
}}
QToolButton#dot[done="true"] {{ border-color: {success}; color: {success}; }}
QToolButton#dot:hover {{ border-color: {accent}; }}
QToolButton#dot:checked {{ background: {accent}; border-color: {accent}; color: {paper}; }}
QFrame#choice {{ background: {paper}; border: 1px solid {edge}; border-radius: 6px; }}
#lessons #card QPushButton:default {{ background: {paper}; color: {text}; }}
QFrame#choice:hover {{ background: {hover}; border-color: {focus}; }}
QFrame#ring {{ background: transparent; border: 2px solid {focus}; border-radius: 9px; }}
QFrame#notice, QFrame#news, QFrame#lessons {{ background: {tint}; border-radius: 6px; }}
QFrame#warning {{ background: {warning_tint}; border-radius: 6px; }}
QFrame#question {{ background: {warning_tint}; border: 2px solid {ask}; border-radius: 6px; }}
QFrame#alarm {{ background: {alarm_tint}; border: 2px solid {alarm}; border-radius: 6px; }}
#note QWidget#words {{ color: {muted}; }}
QScrollArea#messages {{ background: {paper}; border: 1px solid {muted}; border-radius: 8px; }}
#messages .QWidget {{ background: transparent; }}
#messages QFrame#note {{ background: {window}; border-radius: 6px; }}

QFrame#top {{ background: {paper}; border-bottom: 1px solid {line}; }}
QFrame#strip {{ background: {paper}; border-top: 1px solid {line}; }}
#top QPushButton {{ background: transparent; border-color: transparent; padding: 4px 10px; }}
#top QPushButton#opener {{ padding-right: 19px; }}
#top QPushButton:hover, #top QPushButton:checked {{ background: {hover}; }}
#top QPushButton#present {{ padding: 4px 14px; }}
#top QPushButton#present:enabled {{ background: {accent}; color: {paper}; }}
#top QTabBar::tab {{ padding: 9px 13px 8px; }}
#top QTabBar::tab:disabled {{ color: transparent; border-color: transparent; }}
#strip QWidget#headline {{ font-size: {headline}pt; }}
QLabel#large {{ font-size: {large}pt; color: {muted}; }}
QFrame#desk {{ background: {paper}; border-top: 1px solid {line}; }}
QWidget#step {{ background: {paper}; }}
#desk QWidget {{ font-size: {full}pt; }}
#desk QLineEdit#number {{ min-width: {wide_number}px; max-width: {wide_number}px; }}
#step QWidget#muted {{ font-size: {medium}pt; }}
/* The words at a slider's ends would answer the question that the step is asking. */
#step QWidget#muted:disabled {{ color: transparent; }}
#desk QToolButton#segment {{ padding: 3px 6px; }}
#desk QSlider {{ min-height: 30px; }}
#desk QSlider::groove:horizontal {{ height: 8px; border-radius: 4px; }}
#desk QSlider::sub-page:horizontal {{ border-radius: 4px; }}
#desk QSlider::handle:horizontal {{ margin: -10px 0; }}

QPushButton, QToolButton#segment, QLineEdit, QComboBox, QAbstractSpinBox {{
    background: {paper}; border: 1px solid {edge}; border-radius: 5px; padding: 3px 6px;
}}
QPushButton {{ padding: 3px 10px; }}
QPushButton#picker {{ text-align: left; padding: 4px 20px 4px 7px; }}
QPushButton:hover, QToolButton#segment:hover, QComboBox:hover {{ background: {hover}; }}
QLineEdit:disabled {{ background: transparent; }}
QPushButton:disabled, QComboBox:disabled, QToolButton:disabled {{ color: #8c95a1; }}
QPushButton:default:enabled {{ background: {accent}; border-color: {accent}; color: {paper}; }}
QPushButton:focus, QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus,
QToolButton#segment:focus {{ border-color: {focus}; }}
QComboBox {{ combobox-popup: 0; }}
QComboBox::drop-down {{ border: none; width: 18px; }}
QComboBox::down-arrow, QPushButton::menu-indicator {{
    image: url("{resources}/arrow.svg"); width: 9px; height: 6px;
}}
QPushButton::menu-indicator {{
    subcontrol-origin: padding; subcontrol-position: right center; right: 4px;
}}
QComboBox#tool {{ border-color: transparent; color: {muted}; padding: 1px 4px; }}
QComboBox#tool:focus {{ border-color: {focus}; }}
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ width: 0; }}

QToolButton {{
    border: 1px solid transparent; border-radius: 4px; padding: 1px 5px; color: {muted};
}}
QToolButton:hover {{ background: {hover}; }}
QToolButton:checked {{ background: {tint}; color: {accent}; }}
QToolButton:focus {{ border-color: {focus}; }}
#body QToolButton#play, #step QToolButton#play {{ padding: 1px 0; font-size: 8pt; }}
#step QToolButton#power {{ min-width: {wide_transform}px; border-color: {edge}; color: {text}; }}
QToolButton#power {{ min-width: {transform}px; max-width: {transform}px; padding: 1px 0; }}
QToolButton::menu-indicator {{ image: none; }}
QToolButton#unfold:checked {{ background: transparent; color: {muted}; }}
QToolButton#segment {{ color: {text}; padding: 3px 0; }}
QToolButton#segment:checked {{ background: {accent}; border-color: {accent}; color: {paper}; }}
#step QToolButton#segment:disabled {{ color: #8c95a1; }}
#step QToolButton#segment:checked:disabled {{ background: {hover}; border-color: {edge}; }}

QSlider {{ min-height: 20px; }}
QSlider::groove:horizontal {{ height: 4px; background: {edge}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{
    width: 12px; margin: -6px 0; border-radius: 8px;
    background: {paper}; border: 2px solid {accent};
}}
QSlider::sub-page:horizontal:disabled {{ background: {edge}; }}
QSlider::handle:horizontal:disabled {{ border-color: {edge}; }}
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus {{ background: {accent}; }}

QTabBar::tab {{
    padding: 6px 13px; color: {muted}; background: transparent;
    border-bottom: 2px solid transparent;
}}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:selected:focus {{ background: {tint}; }}

QTableView, QPlainTextEdit, QTextBrowser {{ border: 1px solid {line}; gridline-color: {grid}; }}
QHeaderView::section, QTableCornerButton::section {{
    background: {window}; border: none; border-bottom: 1px solid {line};
    border-right: 1px solid {line}; padding: 3px 7px;
}}
QHeaderView::up-arrow, QHeaderView::down-arrow {{ subcontrol-position: top center; }}
QSplitter::handle {{ background: transparent; }}
"""


def colours(theme: Theme) -> dict[str, str]:
    dark = theme is DARK
    return {
        "paper": theme.paper,
        "text": theme.text,
        "muted": theme.muted,
        "grid": theme.grid,
        "window": "#14171c" if dark else "#f3f4f7",
        "stripe": "#20252d" if dark else "#f8f9fb",
        "line": "#2f3640" if dark else "#dfe2e8",
        "edge": "#4a5361" if dark else "#c5cbd4",
        "hover": "#272d36" if dark else "#eceff3",
        "accent": "#9db8e8" if dark else "#34527f",
        "focus": "#9db8e8" if dark else "#2f6fd0",
        "tint": "#243044" if dark else "#e2eaf6",
        "alarm": "#ffb3ab" if dark else "#a3261b",
        "alarm_tint": "#40221f" if dark else "#fbe6e3",
        "ask": "#ffc24d" if dark else "#c77700",
        "caution": "#ffc24d" if dark else "#8a4b00",
        "warning_tint": "#3d3014" if dark else "#fdf0cf",
        "success": "#7fdcb8" if dark else "#0b6647",
        "selected": "#57491a" if dark else "#fcecb4",
    }


def apply(window: QWidget, theme: Theme, scale: float) -> None:
    """To the window alone, since the application may be somebody else's."""
    size, width = window.font().pointSizeF(), window.fontMetrics().horizontalAdvance
    # Controls grow less than the plots do, or they would leave the plots no room.
    gently = scale**0.5
    reading = 1.03 * scale**0.75
    sizes = {
        "small": size,
        "medium": gently * size,
        "full": scale * size,
        "large": 1.6 * size,
        "headline": 1.3 * scale * size,
        "wide_number": round(scale * width("0.00032")) + 6,
        "transform": round(gently * width("Transform…")) + 6,
        "wide_transform": round(scale * width("Transform…")) + 12,
        "page": round(reading * width("n" * 36)),
        "sidebar": round(gently * width("n" * 38)),
        "lesson": round(gently * width("n" * 38)),
        "label": round(gently * width("degree")),
        "number": round(gently * width("0.00032")) + 6,
        "tools": gently**0.5 * size,
        "reading": reading * size,
        "dot": 2 * round(gently * 10),
        "dot_radius": round(gently * 10) + 2,
        "box": round(gently * 13),
    }
    resources = RESOURCES.as_posix()
    window.setStyleSheet(_SHEET.format(resources=resources, **sizes, **colours(theme)))
