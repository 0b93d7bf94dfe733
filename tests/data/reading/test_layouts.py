"""One small file for each way of laying out a table, with what it must give and say."""

import pytest

from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import preview, read

XY = {"x": [1, 2, 3], "y": [2.5, 4.5, 7]}
UNNAMED = {"column_1": [1, 2, 3], "column_2": [2.5, 4.5, 7]}
ROWS = "1,2.5\n2,4.5\n3,7\n"
SPACED = ROWS.replace(",", " ")
TABBED = ROWS.replace(",", "\t")
ABOVE, BELOW, NO_HEADER, UNITS = "above the table", "below the table", "no header", "for units"

# Each form: the text, its columns, and a fragment of each note in order.
FORMS = {
    "comma": ("x,y\n" + ROWS, XY, []),
    "semicolon": ("x;y\n1;2,5\n2;4,5\n3;7\n", XY, []),
    "tab": ("x\ty\n1\t2,5\n2\t4,5\n3\t7\n", XY, []),
    "pipe": ("x|y\n1|2.5\n2|4.5\n3|7\n", XY, []),
    "spaces with decimal commas": ("x y\n1 2,5\n2 4,5\n3 7\n", XY, []),
    "padded": ("x , y\n 1 ,  2.5\n 2 ,  4.5 \n 3 ,  7\n", XY, []),
    "all quoted": ('"x","y"\n"1","2,5"\n"2","4,5"\n"3","7"\n', XY, []),
    "sep line": ("sep=:\nx:y\n1:2.5\n2:4.5\n3:7\n", XY, []),
    "closing delimiters": ("x,y,\n1,2.5,\n2,4.5,\n3,7,\n", XY, []),
    "closing delimiters on rows only": ("x,y\n1,2.5,\n2,4.5,\n3,7,\n", XY, []),
    "closing delimiter on the header only": ("x,y,\n" + ROWS, XY, []),
    "blank lines around": ("\n\nx,y\n\n" + ROWS + "\n,\n", XY, []),
    "blank rows inside": ("x,y\n1,2.5\n\n2,4.5\n,\n3,7\n", XY, ["2 blank rows"]),
    "one row": ("x,y\n1,2\n", {"x": [1], "y": [2]}, []),
    "one column": ("y\n2.5\n4.5\n", {"y": [2.5, 4.5]}, []),
    "one column with a phrase for a name": ("air temp\n2.5\n4\n", {"air temp": [2.5, 4]}, []),
    "one column of decimal commas": ("y\n2,5\n4,5\n", {"y": [2.5, 4.5]}, ["one column"]),
    "one column with a title": ("Trial\nmass\n2\n4\n", {"mass": [2, 4]}, [ABOVE]),
    "one column of words": ("city\nNew York\nOslo\n", {"city": ["New York", "Oslo"]}, []),
    "only words": ("a,b\nu,v\nw,z\n", {"a": ["u", "w"], "b": ["v", "z"]}, []),
    "title": ("Growth trial\nx,y\n" + ROWS, XY, [ABOVE]),
    "title with a comma": ("Growth, by day\nx,y\n" + ROWS, XY, [ABOVE]),
    "title with a year": ("Growth, 2021\n\nx,y\n" + ROWS, XY, [ABOVE]),
    "title with an inch mark": ('"Growth in 5 pots\nx,y\n' + ROWS, XY, [ABOVE]),
    "padded title": ("Growth trial,\n,\nx,y\n" + ROWS, XY, [ABOVE]),
    "comments": ("# made on 3 May, 2020\n# by us\nx,y\n" + ROWS, XY, ["lines 1–2 above"]),
    "comment below the header": ("x,y\n# first run\n" + ROWS, XY, ["line 2 inside"]),
    "row commented out": ("x,y\n1,2.5\n#9,9\n2,4.5\n3,7\n", XY, ["line 3 inside"]),
    "header in a comment": ("# x y\n" + SPACED, XY, []),
    "header in a comment, commas": ("# run 4\n#x,y\n" + ROWS, XY, [ABOVE]),
    "header and units in comments": ("#x y\n#s m\n" + SPACED, XY, [UNITS]),
    "metadata": ("Operator,Kim\nPoints,3\nGain,1.5\nx,y\n" + ROWS, XY, ["lines 1–3 above"]),
    "metadata just above the header": ("Lamp,deuterium\nx,y\n" + ROWS, XY, [ABOVE]),
    "more metadata than rows": (
        "".join(f"Setting {n}: {n}\n" for n in range(40)) + "x\ty\n" + TABBED,
        XY,
        ["lines 1–40 above"],
    ),
    "more keyed numbers than rows": (
        "".join(f"key{n},{n}\n" for n in range(12)) + "\nx,y\n" + ROWS,
        XY,
        ["lines 1–12 above"],
    ),
    "very long preamble": ("# about the data\n" * 3000 + "x,y\n" + ROWS, XY, [ABOVE]),
    "metadata and no header": (
        "TITLE,film\nXUNITS,NANOMETERS\nFIRSTX,1\nLASTX,3\nNPOINTS,3\nXYDATA\n"
        + ROWS
        + "\n[Comments]\nSample name,film\nBandwidth,2\n",
        UNNAMED,
        [ABOVE, NO_HEADER, BELOW],
    ),
    "no header": (ROWS, UNNAMED, [NO_HEADER]),
    "no header, with labels": (
        "a,1\nb,2\nc,4\n",
        {"column_1": ["a", "b", "c"], "column_2": [1, 2, 4]},
        [NO_HEADER],
    ),
    "no header, stray word first": (
        "1.5,oops,3\n2.5,4,5\n3.5,6,8\n4.5,7,9\n",
        {"column_1": [1.5, 2.5, 3.5, 4.5], "column_2": [None, 4, 6, 7], "column_3": [3, 5, 8, 9]},
        [NO_HEADER, "“oops” in row 1"],
    ),
    "no header, counting first row": (
        "1,2,3\n4,7,1\n",
        {"column_1": [1, 4], "column_2": [2, 7], "column_3": [3, 1]},
        [NO_HEADER],
    ),
    "units": ("x,y\ns,m/s\n" + ROWS, XY, [UNITS]),
    "units under a name that could open a note": (
        "Source,x,y\n,s,m\nu,1,2\nv,3,4\n",
        {"Source": ["u", "v"], "x": [1, 3], "y": [2, 4]},
        [UNITS],
    ),
    "units in brackets": ("x,y\n[-],[widgets]\n" + ROWS, XY, [UNITS]),
    "units of a statistical office": (
        "Tabelle 7;;\n;Fälle;Index\n;1000;2015=100\n2019;5;101,5\n2020;7;103,5\n",
        {"column_1": [2019, 2020], "Fälle": [5, 7], "Index": [101.5, 103.5]},
        [ABOVE, UNITS],
    ),
    "logger with four header lines": (
        '"TOA5","site","CR1000"\n"TS","RECORD","T"\n"TS","RN","Deg C"\n"","","Avg"\n'
        '"2020-01-01 00:00:00",0,1.5\n"2020-01-01 00:10:00",1,"NAN"\n',
        {"TS": ["2020-01-01", "2020-01-01 00:10"], "RECORD": [0, 1], "T": [1.5, None]},
        [ABOVE, UNITS, "below the header"],
    ),
    "types under the names": ("x\ty\n5s\t14n\n" + TABBED, XY, ["below the header"]),
    "rule under the names": ("x    y\n--  ---\n1   2.5\n2   4.5\n3     7\n", XY, []),
    "two header rows": (
        ",Left,,Right,\nday,low,high,low,high\n1,2,3,4,5\n2,3,5,7,9\n",
        {"day": [1, 2], "Left low": [2, 3], "Left high": [3, 5]}
        | {"Right low": [4, 7], "Right high": [5, 9]},
        ["Joined lines 1–2"],
    ),
    "two header rows, names in the upper": (
        "day,Size,\n,low,high\n1,2,3\n2,3,5\n",
        {"day": [1, 2], "Size low": [2, 3], "Size high": [3, 5]},
        ["Joined"],
    ),
    "pandas column levels with an index name": (
        ",a,a\n,mean,std\nday,,\n1,2.5,3\n2,3.5,5\n",
        {"day": [1, 2], "a mean": [2.5, 3.5], "a std": [3, 5]},
        ["Joined"],
    ),
    "pandas column levels with names of their own": (
        "Price,Close,Volume\nTicker,Z,Z\nDate,,\n2024-01-02,1.5,7\n2024-01-03,2.5,9\n",
        {"Date": ["2024-01-02", "2024-01-03"], "Close": [1.5, 2.5], "Volume": [7, 9]},
        [UNITS],
    ),
    "pandas column levels over one column": (
        "Price,Close\nTicker,Z\nx,\n" + ROWS,
        {"x": XY["x"], "Close": XY["y"]},
        [UNITS],
    ),
    "pandas index of two levels": (
        ",,a,a\n,,mean,std\nsite,day,,\nu,1,2.5,3\nv,2,3.5,5\n",
        {"site": ["u", "v"], "day": [1, 2], "a mean": [2.5, 3.5], "a std": [3, 5]},
        ["Joined"],
    ),
    "survey with questions and codes": (
        'x,y\nAge,"Rate it, from 1 to 7"\n"{""Id"":""a""}","{""Id"":""b""}"\n' + ROWS,
        XY,
        ["line 2 below the header", "line 3 below the header"],
    ),
    "survey with questions": (
        "Q1,Q2,Q3\nAge,How tall are you?,Score\n1,2,3\n4,7,5\n",
        {"Q1": [1, 4], "Q2": [2, 7], "Q3": [3, 5]},
        ["line 2 below the header"],
    ),
    "headings over years": (
        ",Men,,Women,\nArea,2019,2020,2019,2020\nN,1,2,3,4\nS,5,6,7,8\n",
        {"Area": ["N", "S"], "Men 2019": [1, 5], "Men 2020": [2, 6]}
        | {"Women 2019": [3, 7], "Women 2020": [4, 8]},
        ["Joined"],
    ),
    "years for names": (
        '"Source","Survey",\n\n"Updated","2020-01-01",\n\n"Area","Code","2019","2020",\n'
        '"North","N","","",\n"South","S","1.5","2",\n"West","W","3","4",\n',
        {"Area": ["North", "South", "West"], "Code": ["N", "S", "W"]}
        | {"2019": [None, 1.5, 3], "2020": [None, 2, 4]},
        [ABOVE],
    ),
    "one year for a name": ("Area,2020\nN,5\nS,7\n", {"Area": ["N", "S"], "2020": [5, 7]}, []),
    "years as values": (
        "who,born,died\nA,1901,1980\nB,1850,\nC,1920,1999\n",
        {"who": ["A", "B", "C"], "born": [1901, 1850, 1920], "died": [1980, None, 1999]},
        [],
    ),
    "dates for names": (
        "Area,1/22/20,1/23/20\nN,0,1\nS,2,3\nW,4,6\n",
        {"Area": ["N", "S", "W"], "1/22/20": [0, 2, 4], "1/23/20": [1, 3, 6]},
        [],
    ),
    "wavelengths for names": (
        "sample,400,402.5,405,407.5\na,0.1,0.2,0.1,0.3\nb,0.2,0.1,0.4,0.3\n",
        {"sample": ["a", "b"], "400": [0.1, 0.2], "402.5": [0.2, 0.1]}
        | {"405": [0.1, 0.4], "407.5": [0.3, 0.3]},
        ["for column names"],
    ),
    "numbers for names after a word": (
        "time,1,2\n0,0.5,0.6\n1,0.7,0.9\n",
        {"time": [0, 1], "1": [0.5, 0.7], "2": [0.6, 0.9]},
        ["for column names"],
    ),
    "amounts for names": (
        "dose,0 mM,5 mM\nu,0.1,0.2\nv,0.2,0.3\n",
        {"dose": ["u", "v"], "0 mM": [0.1, 0.2], "5 mM": [0.2, 0.3]},
        ["for column names"],
    ),
    "even steps for names": (
        "400,410,420,y\n1500,900,1300,5\n1510,950,1200,6\n",
        {"400": [1500, 1510], "410": [900, 950], "420": [1300, 1200], "y": [5, 6]},
        ["for column names"],
    ),
    "flagged years for names": (
        "Area,2019,2020*\nN,5,6\nS,7,9\n",
        {"Area": ["N", "S"], "2019": [5, 7], "2020*": [6, 9]},
        [],
    ),
    "commas between names over spaces": ("% x, y\n" + SPACED, XY, []),
    "metadata that is no header": (
        "Sig1\tTime\nKcell\t1.05\nCal\t156.6\t157.1\nStart\n" + "1\t2\t3\n4\t5\t7\n" * 2,
        {"column_1": [1, 4] * 2, "column_2": [2, 5] * 2, "column_3": [3, 7] * 2},
        [ABOVE, NO_HEADER],
    ),
    "three decimals after every comma": (
        "x\ty\n339,123\t-12,345\n339,501\t101,111\n",
        {"x": [339.123, 339.501], "y": [-12.345, 101.111]},
        ["Took a decimal mark"],
    ),
    "pandas default names": (
        ",0,1\n0,0.5,0.6\n1,0.7,0.9\n",
        {"column_1": [0, 1], "0": [0.5, 0.7], "1": [0.6, 0.9]},
        ["for column names"],
    ),
    "pandas index and words": (
        ",name\n0,u\n1,v\n",
        {"column_1": [0, 1], "name": ["u", "v"]},
        [],
    ),
    "a column named #": ("#,y\n" + ROWS, {"#": XY["x"], "y": XY["y"]}, []),
    "a column named % of": ("% of all,y\n" + ROWS, {"% of all": XY["x"], "y": XY["y"]}, []),
    "labels that start with #": ("c,y\n#f00,1\n#0f0,2\n", {"c": ["#f00", "#0f0"], "y": [1, 2]}, []),
    "repeated and empty names": (
        "x,x,,x_2\n1,2,3,4\n5,6,7,9\n",
        {"x": [1, 5], "x_3": [2, 6], "column_3": [3, 7], "x_2": [4, 9]},
        ["Renamed"],
    ),
    "a name like those that are made up": (
        ",column_1,column_2\n0,2,3\n1,6,7\n",
        {"column_1_2": [0, 1], "column_1": [2, 6], "column_2": [3, 7]},
        [],
    ),
    "empty column": ("x,gap,y\n1,,2.5\n2,,4.5\n3,,7\n", {"x": XY["x"], "gap": [None] * 3} | XY, []),
    "names that look like markup": (
        "<b>x</b>,$a$,=1+1,{}\n1,2,3,4\n",
        {"<b>x</b>": [1], "$a$": [2], "=1+1": [3], "{}": [4]},
        [],
    ),
    "name over two lines": ('x,"y\n(m)"\n' + ROWS, {"x": XY["x"], "y (m)": XY["y"]}, []),
    "R write.table": (
        '"x" "y"\n"a b" 1 2.5\n"c" 2 4.5\n"d" 3 7\n',
        {"column_1": ["a b", "c", "d"]} | XY,
        ["one name short"],
    ),
    "R write.table, one column": (
        '"y"\n"1" 2.5\n"2" 4.5\n',
        {"column_1": [1, 2], "y": [2.5, 4.5]},
        ["one name short"],
    ),
    "R printed frame": (
        "              x   y\nFiat 128      1 2.5\nVolvo         2 4.5\nLotus Elan S  3 7.0\n",
        {"column_1": ["Fiat 128", "Volvo", "Lotus Elan S"]} | XY,
        [],
    ),
    "aligned with a blank cell": (
        " day   low  high\n   1   2.5   3.5\n   2         4.5\n   3   1.5   6.5\n",
        {"day": [1, 2, 3], "low": [2.5, None, 1.5], "high": [3.5, 4.5, 6.5]},
        [],
    ),
    "aligned with phrases": (
        "City        Mean temp  Rain\nNew York    12.5       100\nOslo        6.5        80\n",
        {"City": ["New York", "Oslo"], "Mean temp": [12.5, 6.5], "Rain": [100, 80]},
        [],
    ),
    "spaces with units in the names": (
        "x (s) y (m)\n" + SPACED,
        {"x (s)": XY["x"], "y (m)": XY["y"]},
        [],
    ),
    "spaces with a date and time": (
        "when y\n2020-01-01 10:00 1\n2020-01-01 11:00 20\n",
        {"when": ["2020-01-01 10:00", "2020-01-01 11:00"], "y": [1, 20]},
        [],
    ),
    "spaces with a title of as many words": ("Growth trial\nx y\n" + SPACED, XY, [ABOVE]),
    "spaces with a sentence below": ("x y\n" + SPACED + "Taken in 2019 by 3 of us\n", XY, [BELOW]),
    "single spaces with phrases": (
        "city n v\nNew York 12 3.5\nOslo 7 2.5\nSan Luis Obispo 9 1\n",
        {"city": ["New York", "Oslo", "San Luis Obispo"], "n": [12, 7, 9], "v": [3.5, 2.5, 1]},
        [],
    ),
    "single spaces that line up by chance": (
        'a n y\nuvw 2892,2 70\n"the middle" 4,5 90\n"an end" 3,5 7\n',
        {"a": ["uvw", "the middle", "an end"], "n": [2892.2, 4.5, 3.5], "y": [70, 90, 7]},
        [],
    ),
    "names after a key": ("Data:  x y\n" + SPACED, XY, []),
    "size of the table above it": (
        "2 4\n1 2 3 4\n5 6 7 9\n-99\n",
        {"column_1": [1, 5], "column_2": [2, 6], "column_3": [3, 7], "column_4": [4, 9]},
        [ABOVE, NO_HEADER, BELOW],
    ),
    "settings in the units row": (
        "x,y,Start\nSequence,Volt,-6e-3\n" + ROWS.replace("\n", ",\n"),
        XY | {"Start": [None] * 3},
        [UNITS],
    ),
    "headings over distinct names": (
        "Given,,Found,\na,b,c,d\n1,2,3,5\n",
        {"a": [1], "b": [2], "c": [3], "d": [5]},
        [ABOVE],
    ),
    "second table with a title": (
        "x,y\n" + ROWS + "\nPeaks\n1,2,3\n4,5,6\n",
        XY,
        ["another table starts at line 7"],
    ),
    "unquoted decimal commas": (
        "x,y\n1,5,2,3\n2,5,3,1\n",
        {"x": [1, 2], "y": [5, 5], "column_3": [2, 3], "column_4": [3, 1]},
        ["names only 2 of 4 columns"],
    ),
    "tabs for alignment": (
        "name\t\ty\nab\t\t1\nlong_name\t2\ncd\t\t3\n",
        {"name": ["ab", "long_name", "cd"], "y": [1, 2, 3]},
        [],
    ),
    "tabs with spaced labels": (
        "well\ty\nA 1\t0.5\nA 2\t0.7\n",
        {"well": ["A 1", "A 2"], "y": [0.5, 0.7]},
        [],
    ),
    "Markdown": ("| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | 4.5 |\n| 3 | 7 |\n", XY, []),
    "quoted delimiters, quotes and breaks": (
        'a,y\n"u, v",1\n"say ""hi""",2\n"two\nlines",3\n5" nail,4\n',
        {"a": ["u, v", 'say "hi"', "two\nlines", '5" nail'], "y": [1, 2, 3, 4]},
        [],
    ),
    "backslashed quotes": ('a,y\n"u \\"v\\"",1\nw,2\n', {"a": ['u "v"', "w"], "y": [1, 2]}, []),
    "ditto marks": (
        'a,b,y\nu,p,1\nv,",2\nw,",3\nz,q,4\n',
        {"a": ["u", "v", "z"], "b": ["p", ",2\nw,", "q"], "y": [1, 3, 4]},
        ["line 3 runs over"],
    ),
    "notes below": ("x,y\n" + ROWS + "\nSource: our own, 2020\n* rough\n", XY, ["lines 6–7 below"]),
    "numbered footnote": ("x,y\n" + ROWS + "\n1,Figures for this day are a guess\n", XY, [BELOW]),
    "padded note below labels": (
        "a,y\nu,1\nv,2\nSource: our own,\n",
        {"a": ["u", "v"], "y": [1, 2]},
        [BELOW],
    ),
    "last row has only its label": (
        "a,y\nu,1\nv,2\nw,\n",
        {"a": list("uvw"), "y": [1, 2, None]},
        [],
    ),
    "count below": ("x,y\n" + ROWS + "(3 rows)\n", XY, [BELOW]),
    "headings between rows": ("x,y\nEarly\n1,2.5\n2,4.5\nLate,\n3,7\n", XY, ["lines 2 and 5"]),
    "header repeated": ("x,y\n1,2.5\nx,y\n2,4.5\n3,7\n", XY, ["line 3 inside"]),
    "second table": ("x,y\n" + ROWS + "\np,q\n8,9\n7,6\n", XY, ["another table starts at line 6"]),
    "short row": (
        "x,y,z\n1,2\n3,4,5\n6,7,8\n",
        {"x": [1, 3, 6], "y": [2, 4, 7], "z": [None, 5, 8]},
        ["Too few cells on line 2"],
    ),
    "long row": ("x,y\n1,2.5\n2,4.5,late\n3,7\n", XY, ["Too many cells on line 3"]),
    "first row all words": (
        "who,score\nAl,absent\nBo,5\nCy,6\nDi,8\n",
        {"who": ["Al", "Bo", "Cy", "Di"], "score": [None, 5, 6, 8]},
        ["“absent” in row 1"],
    ),
    "middle row all words": (
        "who,score\nAl,4\nBo,absent\nCy,6\nDi,8\nEd,9\nFi,3\n",
        {"who": ["Al", "Bo", "Cy", "Di", "Ed", "Fi"], "score": [4, None, 6, 8, 9, 3]},
        ["“absent” in row 2"],
    ),
    "first row all missing": ("x,y\nNA,NA\n1,2\n", {"x": [None, 1], "y": [None, 2]}, []),
    "first row all dashes": (
        "x,y\n---,---\n1,2\n",
        {"x": [None, 1], "y": [None, 2]},
        ["“---” as missing"],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_form(form, cells_of):
    text, columns, fragments = FORMS[form]
    table = read(Pasted(text))
    assert cells_of(table) == columns
    assert table.names == tuple(columns)
    assert len(table.notes) == len(fragments), table.notes
    for fragment, note in zip(fragments, table.notes, strict=True):
        assert fragment in note


@pytest.mark.parametrize("form", FORMS)
def test_detected_options_read_the_same_table(form, cells_of):
    text, columns, _ = FORMS[form]
    detected = preview(Pasted(text)).detected
    assert cells_of(read(Pasted(text), detected)) == columns


def test_units_are_kept_for_the_axes():
    table = read(Pasted("run,time,speed,gain\n,[s],m/s,-\na,1,2,3\nb,2,4,5\n"))
    assert [column.unit for column in table.columns] == [None, "s", "m/s", None]


def test_header_row_picks_the_second_table(cells_of):
    text = "x,y\n" + ROWS + "\np,q\n8,9\n7,6\n"
    assert cells_of(read(Pasted(text), ReadOptions(header_row=6))) == {"p": [8, 7], "q": [9, 6]}


def test_header_row_may_be_all_numbers(cells_of):
    table = read(Pasted("5,3\n1,2\n"), ReadOptions(header_row=1))
    assert cells_of(table) == {"5": [1], "3": [2]}


def test_header_row_zero_makes_the_names_a_row(cells_of):
    table = read(Pasted("a,2020\nb,5\nc,7\n"), ReadOptions(header_row=0))
    assert cells_of(table) == {"column_1": ["a", "b", "c"], "column_2": [2020, 5, 7]}


def test_delimiter_overrides_detection(cells_of):
    table = read(Pasted("1,5\n2,5\n"), ReadOptions(delimiter="semicolon"))
    assert cells_of(table) == {"column_1": [1.5, 2.5]}
