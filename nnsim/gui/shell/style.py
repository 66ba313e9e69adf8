"""The style under the theme's style sheet: Fusion, with nnsim's icons in Qt's own dialogs."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QProxyStyle, QStyle, QStyleOption, QWidget

from nnsim.gui.shell import icons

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


def install(app: QApplication) -> None:
    app.setStyle(_Style("Fusion"))
