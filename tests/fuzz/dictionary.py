"""The words that libFuzzer puts into a target's inputs: the literals of its sources, and extreme numbers."""

import pathlib
import re
import struct

from literals import literals_in

CONVERTERS = pathlib.Path(__file__).resolve().parents[2] / 'converters'
LONGEST_WORD = 40

# Below converters/. Any other target has the folder of its format.
SOURCES = {
    'detection': ['formats/*/reader.cc', 'formats/*/detect*.cc', 'engine/unread_formats.cc', 'text/encoding.cc'],
    'compression': ['io/compression.cc', 'io/gzip.cc', 'io/zstd.cc'],
    'repair': ['text/repair/*'],
    'perf-data-with-files': ['formats/perf_data/*'],
    'elf': ['symbols/*_file.cc', 'symbols/plt.cc'],
    'unwinding': ['symbols/*_file.cc'],
    'otlp-json': ['formats/otlp/json.cc'],
    'source-map': ['symbols/source_map.cc'],
    'kallsyms': [],
    'perf-map': [],
    'jitdump': [],
    'names': ['symbols/demangle.cc', 'model/short_name.cc'],
}
BINARY = {'compression', 'perf-data', 'perf-data-with-files', 'elf', 'unwinding', 'jitdump', 'jfr', 'pstats', 'pprof',
          'ir', 'otlp'}

EXTREMES = [2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**53 + 1, 2**62, 2**63 - 1, 2**63, 2**64 - 1]
TEXT_WORDS = [str(number).encode() for number in EXTREMES] + [
    b'-1', b'-9223372036854775808', b'0.000000001', b'1e308', b'1e-320', b'nan', b'inf', b'0.00%', b'100.00%',
    b'0xffffffffffffffff', b'ffffffffffffffff', b'null', b'[]', b'{}', b'\n', b'\n\n', b'\t', b'    ',
    b' \r ']
# In perf.data, these say whose addresses follow in a call chain.
CHAIN_MARKERS = [-32, -128, -512, -640, -2048, -2176, -2560]
BINARY_WORDS = [struct.pack('<Q', number % 2**64) for number in EXTREMES + CHAIN_MARKERS + [0, 1]] + [
    b'\xff\xff\xff\x7f', b'\xff' * 8 + b'\x7f', b'\xff' * 9 + b'\x01', b'\xff\xff\xff\xff\x0f']


def sources_of(target):
    patterns = SOURCES.get(target, [f'formats/{target.replace("-", "_")}/**/*.*'])
    own = {path for pattern in patterns for path in CONVERTERS.glob(pattern) if 'writer' not in path.name}
    shared = {name for path in own for name in re.findall(r'#include "converters/(common/.*)\.h"', path.read_text())}
    return own | {path for name in shared for path in CONVERTERS.glob(f'{name}.*')}


def dictionary_of(target):
    """In libFuzzer's syntax."""
    words = [word for word in literals_in(sources_of(target)) if len(word) <= LONGEST_WORD]
    words += BINARY_WORDS if target in BINARY else TEXT_WORDS
    return ''.join('"' + ''.join(f'\\x{byte:02x}' for byte in word) + '"\n' for word in words)
