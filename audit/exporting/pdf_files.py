from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from io import BytesIO
from itertools import islice
from typing import Any

from reportlab import platypus
from reportlab.lib import colors
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from audit.core.tables import Table, as_text
from ledger.core.errors import Refusal
from rounds.core.money import Currencies

MAX_ROWS = 5000
_PAGE, _MARGIN, _PADDING, _WIDEST = landscape(A4), 36, 3, 260
_CELL = ParagraphStyle("cell", fontName="Vera", fontSize=6.5, leading=8.5)
_FIGURE = ParagraphStyle("figure", _CELL, alignment=TA_RIGHT)
_NOTE = ParagraphStyle("note", _CELL, fontSize=8, leading=11.5)
_TITLE = ParagraphStyle("title", _CELL, fontSize=15, leading=19, spaceAfter=6)


def write(table: Table, currencies: Currencies) -> Iterator[bytes]:
    rows = list(islice(table.rows, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise Refusal(f"A PDF holds at most {MAX_ROWS:,} rows. Narrow it, or take CSV or XLSX.")
    texts = [[as_text(column, row, currencies) for column in table.columns] for row in rows]
    story: list[platypus.Flowable] = [
        _paragraph(table.title, _TITLE),
        *(_paragraph(note, _NOTE) for note in table.notes),
        platypus.Spacer(0, 10),
        _grid(table, texts) if rows else _paragraph("There is nothing to list.", _NOTE),
    ]
    margins: dict[str, Any] = dict.fromkeys(
        ["leftMargin", "rightMargin", "topMargin", "bottomMargin"], _MARGIN
    )
    file = BytesIO()
    # Invariant: it holds no time, so the same report gives the same bytes.
    document = platypus.SimpleDocTemplate(
        file, pagesize=_PAGE, title=table.title, invariant=True, **margins
    )
    document.build(story, onFirstPage=_number_page, onLaterPages=_number_page)
    return iter([file.getvalue()])


def _grid(table: Table, texts: list[list[str]]) -> platypus.Flowable:
    styles = [_FIGURE if column.is_figure else _CELL for column in table.columns]
    lines = [[column.label for column in table.columns], *texts]
    return platypus.LongTable(
        [list(map(_paragraph, line, styles)) for line in lines],
        colWidths=_widths(lines),
        repeatRows=1,
        splitInRow=True,
        hAlign="LEFT",
        style=[
            ("BACKGROUND", (0, 0), (-1, 0), colors.HexColor("#e9edf0")),
            ("LINEBELOW", (0, 0), (-1, -1), 0.25, colors.HexColor("#c9d0d6")),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LEFTPADDING", (0, 0), (-1, -1), _PADDING),
            ("RIGHTPADDING", (0, 0), (-1, -1), _PADDING),
        ],
    )


def _widths(lines: Sequence[Sequence[str]]) -> list[float]:
    """Each column gets what it needs, and the widest share what is left."""
    needs = [
        max(_font().stringWidth(_printable(text), _CELL.fontSize) for text in column)
        for column in zip(*lines, strict=True)
    ]
    widths, room = [min(need, _WIDEST) + 2 * _PADDING + 1 for need in needs], _PAGE[0] - 2 * _MARGIN
    for done, place in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[place] = min(widths[place], room / (len(widths) - done))
        room -= widths[place]
    return widths


def _paragraph(text: str, style: ParagraphStyle) -> platypus.Paragraph:
    return platypus.Paragraph(escape(_printable(text)), style)


def _printable(text: str) -> str:
    """A character that the font lacks is spelled out, so that two names never look alike."""
    glyphs = _font().face.charToGlyph
    return "".join(c if c.isprintable() and ord(c) in glyphs else f"[U+{ord(c):04X}]" for c in text)


@cache
def _font() -> TTFont:
    font = TTFont("Vera", "Vera.ttf")
    pdfmetrics.registerFont(font)
    return font


def _number_page(canvas: Canvas, document: platypus.BaseDocTemplate) -> None:
    canvas.setFont("Vera", 7)
    canvas.drawRightString(_PAGE[0] - _MARGIN, _MARGIN / 2, f"Roundbook, page {document.page}")
