"""Gives the window's look to a page. Qt's Markdown takes no style sheet, and makes no anchors."""

from collections.abc import Iterator
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontInfo,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)

from nnsim.gui.help.pages import anchor
from nnsim.gui.shell import theme

_WHOLE_WIDTH = QTextLength(QTextLength.Type.PercentageLength, 100)
_SOLID = QTextFrameFormat.BorderStyle.BorderStyle_Solid
_LEADING = QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value
_HEADINGS = {1: (1.8, 0), 2: (1.35, 22)}  # by level: its size as the text's, and the room above
_LESSER_HEADING = 1.1, 16


def typeset(document: QTextDocument) -> None:
    size = QFontInfo(document.defaultFont()).pointSizeF()
    document.setIndentWidth(22)
    for block in blocks(document):
        _space(block)
        if level := block.blockFormat().headingLevel():
            _head(block, level, size)
    for span, look in spans(document):
        _mark(span, look, size)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _rule(frame)
    listings = [list(lines) for is_code, lines in groupby(blocks(document), _is_code) if is_code]
    for lines in reversed(listings):
        _box(lines[0], lines[-1])


def spans(document: QTextDocument) -> list[tuple[QTextCursor, QTextCharFormat]]:
    """Each stretch of text in one format, selected. A picture is one too."""
    return [
        (selection(block, part.start, part.start + part.length), QTextCharFormat(part.format))
        for block in blocks(document)
        for part in block.textFormats()
    ]


def selection(block: QTextBlock, start: int, end: int) -> QTextCursor:
    cursor = QTextCursor(block)
    cursor.setPosition(block.position() + start)
    cursor.setPosition(block.position() + end, QTextCursor.MoveMode.KeepAnchor)
    return cursor


def blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def _space(block: QTextBlock) -> None:
    look, cursor = block.blockFormat(), QTextCursor(block)
    gap = 0 if _is_code(block) or cursor.currentTable() else 5 if block.textList() else 10
    look.setTopMargin(gap)
    look.setBottomMargin(gap)
    look.setLineHeight(3, _LEADING)
    look.setNonBreakableLines(False)
    cursor.setBlockFormat(look)


def _head(block: QTextBlock, level: int, size: float) -> None:
    scale, above = _HEADINGS.get(level, _LESSER_HEADING)
    cursor, spacing, look = QTextCursor(block), QTextBlockFormat(), QTextCharFormat()
    spacing.setTopMargin(above)
    cursor.mergeBlockFormat(spacing)
    look.setFontPointSize(size * scale)
    look.setFontWeight(QFont.Weight.DemiBold)
    look.setAnchor(True)
    look.setAnchorNames([anchor(block.text())])
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
    cursor.setCharFormat(look)


def _mark(span: QTextCursor, look: QTextCharFormat, size: float) -> None:
    colours = theme.colours()
    if look.anchorHref():
        look.setForeground(QColor(theme.mix(colours.accent, colours.text, 0.25)))
        look.setFontUnderline(True)
    if _is_code(span.block()) or look.fontFixedPitch():
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        look.setFontFamilies([fixed.family()])
        look.setFontPointSize(size * 0.92)
        if not _is_code(span.block()):
            look.setBackground(QColor(theme.mix(colours.panel, colours.muted, 0.12)))
    span.setCharFormat(look)


def _rule(table: QTextTable) -> None:
    """Lines between the rows alone."""
    colours, look = theme.colours(), table.format()
    look.setBorder(0)
    look.setBorderCollapse(True)
    look.setCellSpacing(0)
    look.setCellPadding(6)
    look.setMargin(0)
    look.setTopMargin(8)
    look.setBottomMargin(8)
    look.setWidth(_WHOLE_WIDTH)
    table.setFormat(look)
    flush_left = QTextBlockFormat()
    flush_left.setAlignment(Qt.AlignmentFlag.AlignLeft)
    for row in range(table.rows()):
        for column in range(table.columns()):
            cell = table.cellAt(row, column)
            edges = cell.format().toTableCellFormat()
            edges.setBottomBorder(1)
            edges.setBottomBorderStyle(_SOLID)
            edges.setBottomBorderBrush(QColor(colours.border if row else colours.faint))
            cell.setFormat(edges)
            if not row:
                cell.firstCursorPosition().mergeBlockFormat(flush_left)


def _box(first: QTextBlock, last: QTextBlock) -> None:
    cursor, look = QTextCursor(first), QTextFrameFormat()
    cursor.setPosition(last.position() + last.length() - 1, QTextCursor.MoveMode.KeepAnchor)
    look.setBackground(QColor(theme.colours().canvas))
    look.setPadding(10)
    look.setTopMargin(10)
    frame = cursor.insertFrame(look)
    # A frame comes with an empty paragraph on either side.
    for place in (frame.firstPosition() - 1, frame.lastPosition() + 1):
        if not (beside := cursor.document().findBlock(place)).text():
            beside.setVisible(False)
