"""The string literals of C++ sources, from which dictionaries and seeds are made."""

import codecs
import re

TOKEN = re.compile(
    rb'''//[^\n]*|\#include[^\n]*|'(?:\\.|[^'\\\n])'
         |R"(?P<mark>\w*)\((?P<raw>.*?)\)(?P=mark)"
         |(?P<plain>(?:"(?:\\.|[^"\\\n])*"\s*)+)''', re.S | re.X)
PIECE = re.compile(rb'"((?:\\.|[^"\\\n])*)"')
UNIVERSAL_NAME = re.compile(rb'\\u([0-9a-fA-F]{4})')


def unescaped(piece):
    piece = UNIVERSAL_NAME.sub(lambda name: chr(int(name[1], 16)).encode(errors='replace'), piece)
    return codecs.escape_decode(piece, 'ignore')[0]


def literals_in(paths):
    """Each distinct literal once. Literals that follow each other are joined, as in C++."""
    found = set()
    for path in paths:
        for token in TOKEN.finditer(path.read_bytes()):
            found.add(token['raw'] or b''.join(map(unescaped, PIECE.findall(token['plain'] or b''))))
    return sorted(found - {b''})
