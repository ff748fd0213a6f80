"""Writes .xlsx workbooks from the XML of their cells."""

import datetime
import zipfile

import pandas


class Xml(str):
    """A cell that is written as it is."""


def formula(stored):
    return Xml(f"<c><f>A1</f><v>{stored}</v></c>")


def write_workbook(path, sheets, from_1904=False, merged=(), settings="", strings=""):
    """Inline text, built-in formats of dates and times, and a number's format with a `d` in it."""

    def cell(value):
        if value is None:
            return "<c/>"
        if isinstance(value, Xml):
            return value
        if isinstance(value, pandas.Timestamp):
            zero = pandas.Timestamp("1904-01-01" if from_1904 else "1899-12-30")
            return f'<c s="1"><v>{(value - zero).days}</v></c>'
        if isinstance(value, datetime.timedelta):
            return f'<c s="{4 if value.days else 3}"><v>{value / datetime.timedelta(1)}</v></c>'
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="2"><v>{value}</v></c>'

    links = [("styles", "styles.xml"), ("sharedStrings", "strings.xml")]
    links += [("worksheet", f"{name}.xml") for name in sheets]
    listed = "".join(f'<sheet name="{name}" r:id="{name}.xml"/>' for name in sheets)
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 164, 20, 46))
    parts = {
        "workbook.xml": f'<workbook><workbookPr date1904="{int(from_1904)}"/>'
        f"<sheets>{listed}</sheets>{settings}</workbook>",
        "_rels/workbook.xml.rels": "<Relationships>"
        + "".join(f'<Relationship Id="{to}" Type="/{kind}" Target="{to}"/>' for kind, to in links)
        + "</Relationships>",
        "styles.xml": '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[>0]0.0;[Red]0.0"/>'
        f"</numFmts><cellXfs>{styles}</cellXfs></styleSheet>",
        "strings.xml": f"<sst>{strings}</sst>",
    }
    ranges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merged)
    for name, rows in sheets.items():
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        # A button's place is given by an element that is called `row` too.
        parts[f"{name}.xml"] = (
            f'<?xml version="1.0"?><worksheet><sheetData><!-- <row> -->{body}</sheetData>'
            f"<mergeCells>{ranges}</mergeCells><controls><xdr:row>1</xdr:row></controls></worksheet>"
        )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(f"xl/{name}", text)
    return path
