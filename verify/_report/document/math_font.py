"""The part of a mathematics font that a page uses, to be embedded in it.

Browsers place scripts and stretch brackets by a font's MATH table, and many machines have no such
font. This is STIX Two Math, which ziamath carries, under the SIL Open Font License.
"""

import base64
import re
from html import unescape
from importlib.resources import files
from io import BytesIO

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

# A browser shows a lone letter by its italic code point, and draws a root's sign by itself.
_ITALICS = {*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), 0x210E, 0x221A}
_NOTICES = [0, 13, 14]


def face(page: str) -> str:
    """A CSS rule with the glyphs of the page's MathML, or nothing if it has none."""
    formulas = "".join(re.findall(r"<math.*?</math>", page, re.DOTALL))
    if not formulas:
        return ""
    source = (files("ziamath") / "fonts" / "STIXTwoMath-Regular.ttf").read_bytes()
    font = TTFont(BytesIO(source), recalcTimestamp=False)
    subsetter = Subsetter(Options(name_IDs=_NOTICES, hinting=False, layout_features=["ssty"]))
    subsetter.populate(unicodes=_ITALICS, text=unescape(re.sub(r"<[^>]*>", "", formulas)))
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(written := BytesIO())
    address = f"data:font/woff;base64,{base64.b64encode(written.getvalue()).decode()}"
    return f'@font-face {{ font-family: "verify mathematics"; src: url({address}); }}'
