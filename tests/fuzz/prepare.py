"""Usage: prepare.py FUZZER FOLDER TARGET...

Writes FOLDER/TARGET.dict and the small inputs in FOLDER/TARGET.seeds/ that fuzzing starts from.
The time for an input grows with its size, so corpus files are cut down.
"""

import gzip
import json
import pathlib
import shutil
import subprocess
import sys

from binary_seeds import BINARY_SEEDS
from dictionary import BINARY, dictionary_of
from literals import literals_in

SOURCE = pathlib.Path(__file__).resolve().parents[2]
SEED_BYTES = 800
LARGEST_SEED = 3000
STACK = b'main;work 1\n'
NAMES = [b'_ZN4oven4bakeIiEEvT_RKSt6vectorIS1_SaIS1_EE.cold', b'_ZN3std2io5stdio6_print17h0123456789abcdefE',
         b'_RINvNtCs1234_4core3mem4swapjEB4_', b'camlStdlib__list__$2b_12', b'Ljava/lang/String;charAt([ILa/B;)C',
         b'void std::vector<int>::operator<< <8>(size_t) const', b'http.(*Client).Do (a.go)',
         '(anonymous namespace)::été()::{lambda(int)#1}'.encode()]
PASTES = [b'> > main;work 1\n> > main;rest 2\n>\n', b'a=3Db =\n c=20\n=E2=94=80 d=\n\n',
          b'<pre class="a">x &lt; y<br>\n<span>&#x41;&nbsp;&amp;</span></pre>\n',
          b'2024-01-02T03:04:05.1234567Z a\n2024-01-02T03:04:06.1234567Z b\n[12:00:01] c\n',
          b'\x1b[1;31m 5.0%\x1b[m a\r\n\x1b]0;title\x07\x1b[2K\x1b[3;1Hb\x08c\xc2\xa0\n',
          b'># Overhead Symbol > 17.72% main > | > ---work > 5.00% rest\n', b'#7 1.234 ```a\n[   12.345678] b```\n']


def unpacked(path):
    if path.suffix == '.zst':
        return subprocess.run(['zstd', '-dc', path], check=True, stdout=subprocess.PIPE).stdout
    return gzip.decompress(path.read_bytes()) if path.suffix == '.gz' else path.read_bytes()


def packed(content):
    """With gzip and with zstd, each once and twice in a row."""
    zstd = subprocess.run(['zstd'], input=content, check=True, stdout=subprocess.PIPE).stdout
    return [stream * times for stream in (gzip.compress(content, mtime=0), zstd) for times in (1, 2)]


def pruned(value, items):
    """JSON with the first few items of each array."""
    if isinstance(value, dict):
        return {key: pruned(member, items) for key, member in list(value.items())[:8 * items]}
    return [pruned(item, items) for item in value[:items]] if isinstance(value, list) else value


def whole_lines(text):
    return text[:text.rfind(b'\n') + 1] or text


def excerpts(text):
    """The start of a text, and its first lines followed by some later ones."""
    try:
        document = json.loads(text)
        return [json.dumps(pruned(document, items), separators=(',', ':')).encode() for items in (1, 2, 4)]
    except ValueError:
        pass
    if len(text) <= SEED_BYTES or text.startswith(b'<'):  # No part of an XML document is one.
        return [text]
    half = SEED_BYTES // 2
    last = len(text) - half
    later = [whole_lines(text[at:at + half].partition(b'\n')[2]) for at in (last // 3, 2 * last // 3, last)]
    return [whole_lines(text[:SEED_BYTES])] + [whole_lines(text[:half]) + lines for lines in later]


def texts_of_tests(target):
    """The inputs in the unit tests that may be of this format. libFuzzer keeps those that reach new code."""
    files = [path for path in SOURCE.glob('tests/unit/formats/*.cc')
             if target == 'detection' or path.name.startswith(target.replace('-', '_')) or target in path.read_text()]
    return [text for text in literals_in(files) if (b'\n' in text or text.startswith(b'{')) and len(text) <= SEED_BYTES]


def own_output(fuzzer, target):
    """A small profile as profconv writes it in this format, if it does."""
    output = subprocess.run([fuzzer, f'--target={target}', '--print-seed'], check=True, stdout=subprocess.PIPE).stdout
    return [output] if output else []


def seeds_of(fuzzer, target):
    if target in BINARY_SEEDS:
        return list(BINARY_SEEDS[target]())
    if target == 'names':
        return NAMES
    if target == 'source-map':
        return [b'{"sources":["../a.ts"],"names":["bake"],"mappings":"AAAA,SAASA,gBACD;A;CAAC"}']
    if target == 'html':  # Without the style and the code, which are not read.
        return [page[:100] + page[page.rindex(b'<script'):] for page in own_output(fuzzer, target)]
    if target == 'repair':
        return PASTES + literals_in(SOURCE.glob('tests/unit/text/*.cc'))
    if target == 'detection':
        files = [path for path in sorted(SOURCE.glob('corpus/*/*')) if path.parent.name != 'jfr']
        starts = [excerpts(unpacked(path))[0][:SEED_BYTES] for path in files]
        return starts + texts_of_tests(target) + [STACK.decode().encode('utf-16')]
    if target == 'compression':
        return packed(STACK) + [outer for inner in packed(STACK * 9) for outer in packed(inner)]
    files = [unpacked(path) for path in sorted(SOURCE.glob(f'corpus/{target}/*'))]
    if target not in BINARY:
        files = [part for text in files for part in excerpts(text)] + texts_of_tests(target)
    return [seed for seed in files + own_output(fuzzer, target) if len(seed) <= LARGEST_SEED]


def write_seeds(folder, seeds):
    if not seeds:  # A replay of no files would fuzz without end.
        sys.exit(f'{folder} has no seeds')
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds):
        (folder / str(number)).write_bytes(seed)


def main(fuzzer, folder, *targets):
    for target in targets:
        write_seeds(pathlib.Path(folder, f'{target}.seeds'), seeds_of(fuzzer, target))
        pathlib.Path(folder, f'{target}.dict').write_text(dictionary_of(target))


if __name__ == '__main__':
    main(*sys.argv[1:])
