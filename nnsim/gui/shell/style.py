"""Styles the application from the theme: Fusion with nnsim's icons, a palette, a style sheet."""

from dataclasses import asdict
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtGui import QColor, QFontInfo, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QProxyStyle, QStyle, QStyleOption, QWidget

from nnsim.files import shipped
from nnsim.gui.shell import icons, theme
from nnsim.gui.shell.theme import Colours, mix

Mode = Literal["system", "light", "dark"]
_Standard = QStyle.StandardPixmap
_ICONS = {
    _Standard.SP_ArrowBack: ("back", "text"),
    _Standard.SP_ArrowForward: ("forward", "text"),
    _Standard.SP_FileDialogToParent: ("up", "text"),
    _Standard.SP_FileDialogNewFolder: ("plus", "text"),
    _Standard.SP_FileDialogListView: ("list", "text"),
    _Standard.SP_FileDialogDetailedView: ("table", "text"),
    _Standard.SP_ComputerIcon: ("computer", "muted"),
    _Standard.SP_DriveHDIcon: ("computer", "muted"),
    _Standard.SP_DirHomeIcon: ("home", "accent"),
    _Standard.SP_DirIcon: ("folder", "accent"),
    _Standard.SP_DirLinkIcon: ("folder", "accent"),
    _Standard.SP_FileIcon: ("file", "muted"),
    _Standard.SP_FileLinkIcon: ("file", "muted"),
    _Standard.SP_LineEditClearButton: ("close", "muted"),
    _Standard.SP_MessageBoxWarning: ("warning", "warning"),
}


class _Style(QProxyStyle):
    def standardIcon(
        self,
        standardIcon: QStyle.StandardPixmap,
        /,
        option: QStyleOption | None = None,
        widget: QWidget | None = None,
    ) -> QIcon:
        if standardIcon in _ICONS:
            return icons.icon(*_ICONS[standardIcon])
        return super().standardIcon(standardIcon, option, widget)


class _Styler(QObject):
    mode: Mode = "system"
    app: QApplication | None = None

    @Slot()
    def restyle(self) -> None:
        assert self.app is not None
        system_is_dark = self.app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        colours = theme.DARK if dark else theme.LIGHT
        self.app.setPalette(_palette(colours))
        self.app.setStyleSheet(_style_sheet(colours, QFontInfo(self.app.font()).pointSizeF()))
        theme.use(colours)


_styler = _Styler()


def apply(app: QApplication, mode: Mode = "system") -> None:
    """Style the whole application. "system" goes on following the desktop's choice."""
    if _styler.app is not app:
        _styler.app = app
        app.setStyle(_Style("Fusion"))
        app.styleHints().colorSchemeChanged.connect(_styler.restyle)
    elif mode == _styler.mode:
        return
    _styler.mode = mode
    _styler.restyle()


def _palette(c: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.raised), QColor(c.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (c.text, texts),
        (c.panel, (role.Base,)),
        (c.window, (role.AlternateBase,)),
        (c.raised, (role.ToolTipBase,)),
        (c.muted, (role.PlaceholderText,)),
        (c.border, (role.Mid, role.Midlight)),
        (c.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        (c.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.faint))
    return palette


def _style_sheet(c: Colours, point_size: float) -> str:
    folder = shipped("resources") / "themes"
    return Template((folder / "style.qss").read_text(encoding="utf-8")).substitute(
        asdict(c),
        folder=folder.as_posix(),
        hover=mix(c.raised, c.muted, 0.12),
        accent_soft=mix(c.panel, c.accent, 0.18),
        accent_line=mix(c.canvas, c.accent, 0.5),
        accent_strong=mix(c.accent, c.text, 0.14),
        warning_soft=mix(c.panel, c.warning, 0.14),
        danger_soft=mix(c.panel, c.danger, 0.12),
        reading_size=round(point_size * 1.1),
        title_size=round(point_size * 1.35),
        figure_size=round(point_size * 1.9),
    )
