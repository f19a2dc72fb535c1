"""Small binary inputs that use most of their format. Real files are too large to be fuzzed quickly."""

import functools
import itertools
import lzma
import pathlib
import struct
import subprocess
import tempfile

KALLSYMS = (b'ffffffff81000000 T _text\nffffffff81000010 t schedule\n0000000000001000 D early\n'
            b'ffffffffc0001000 t hook\t[nf_tables]\nffffffffc0000000 W first\t[nf_tables]\n')
PERF_MAP = b'1000 40 JS:*bake\n0x1010 0x10 stub\n2000 100 Interpreter\n'
NEXT_FILE = b'=NEXT FILE='


def words(*numbers, order='<'):
    return b''.join(struct.pack(order + 'Q', number % 2**64) for number in numbers)


def padded(text):
    return text + bytes(8 - len(text) % 8)


@functools.cache
def elf_files():
    """The first is for x86-64, and the smallest."""
    kinds = ['x86_64 -g0', 'x86_64 -gdwarf-5 -gdwarf-aranges -fcf-protection', 'x86_64 -gdwarf-4 -gz',
             'aarch64 -gdwarf-4 -fno-asynchronous-unwind-tables -fno-unwind-tables',
             'i386 -gdwarf-5 -ffunction-sections']
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for kind in kinds:
            machine, *flags = kind.split()
            subprocess.run(['clang', f'--target={machine}-linux-gnu', *flags, '-O1', '-fPIC', '-shared', '-nostdlib',
                            '-fno-ident', '-fdebug-compilation-dir=/src', '-fuse-ld=lld',
                            '-Wl,--build-id,--hash-style=sysv,-z,norelro,-z,max-page-size=16',
                            'program.c', '-o', f'{folder}/elf'], cwd=pathlib.Path(__file__).parent, check=True)
            files.append(pathlib.Path(folder, 'elf').read_bytes())
        symbols = pathlib.Path(folder, 'symbols.xz')
        symbols.write_bytes(lzma.compress(files[0], check=lzma.CHECK_NONE, preset=0))
        subprocess.run(['llvm-objcopy', '--strip-all', f'--add-section=.gnu_debugdata={symbols}', f'{folder}/elf'],
                       check=True)
        return files + [pathlib.Path(folder, 'elf').read_bytes()]


def jit_dump(order='<'):
    def record(kind, time, body):
        return struct.pack(order + 'IIQ', kind, 16 + len(body), time) + body
    lines = words(0x1000, 1, 0x1000, order=order) + struct.pack(order + 'II', 7, 0) + b'a.py\0'
    eh_frame = bytes.fromhex('14000000 00000000 017a5200 01781001 1b0c0708 90010000'
                             '14000000 1c000000 a0ffffff 40000000 00440e10 460e0800')
    return (struct.pack(order + '6I2Q', 0x4a695444, 1, 40, 62, 0, 7, 0, 0)
            + record(2, 100, lines) + record(4, 100, words(48, 0, 48, order=order) + eh_frame)
            + record(0, 100, words(7, 0, 0x1000, 0x40, 1, order=order) + b'Ljava/lang/String;charAt([I)C\0')
            + record(0, 200, words(7, 0, 0x1010, 0x10, 2, order=order) + b'stub\0')
            + record(1, 300, words(7, 0, 0x1000, 0x2000, 0x40, 1, order=order)))


class Recording:
    """A perf.data whose samples have an id, ip, tid, time, cpu, period and chain, and `more_fields`."""

    KERNEL, USER, DEFERRED = -128, -512, -640
    READ, BRANCHES, REGISTERS_AND_STACK = 1 << 4, 1 << 11, 3 << 12

    def __init__(self, more_fields=0, events=1, machine=b'x86_64', order='<'):
        self.order, self.time, self.data = order, 100, b''
        flags = b'\0\0\x04\x02\0\0\0\0' if order == '<' else b'\0\0\x20\x40\0\0\0\0'  # sample_id_all, use_clockid
        registers = 0x1c0 if machine == b'x86_64' else 15 << 29
        self.attrs = [self.pack('II', 1, 112) + self.words(event, 1000, 0x101a7 | more_fields, 12) + flags
                      + self.words(0, 0, 0, 1 << 11, registers) + self.pack('II', 64, 1) + self.words(0, 0)
                      for event in range(events)]
        build_id = self.pack('IHHI', 0, 1, 60, 0) + b'\xab' * 20 + bytes(4) + padded(b'[kernel.kallsyms]')
        self.features = {2: build_id, 4: self.text(b'6.1'), 6: self.text(machine),
                         11: self.pack('I', 1) + self.text(b'perf'),
                         12: self.pack('III', 1, 0, 1) + self.text(b'cpu-clock') + self.words(1)}

    def pack(self, layout, *numbers):
        return struct.pack(self.order + layout, *numbers)

    def words(self, *numbers):
        return words(*numbers, order=self.order)

    def text(self, text):
        return self.pack('I', len(padded(text))) + padded(text)

    def record(self, kind, misc, body):
        return self.pack('IHH', kind, misc, len(body) + 8) + body

    def add(self, kind, body, misc=2):
        self.time += 10
        stamp = self.pack('II', 7, 7) + self.words(self.time, 0, 1) if kind < 64 else b''
        self.data += self.record(kind, misc, body + stamp)
        return self

    def map(self, start, size, path, misc=2, offset=0):
        return self.add(1, self.pack('II', 7, 7) + self.words(start, size, offset) + padded(path), misc)

    def map_program(self):
        self.add(3, self.pack('II', 7, 7) + padded(b'oven'))
        return self.add(10, self.pack('II', 7, 7) + self.words(0x10000, 0x1000, 0, 8, 9, 0) + self.pack('II', 5, 2)
                        + padded(b'/bin/program'))

    def sample(self, chain, counters=(), rest=(), event=1):
        self.time += 10
        self.data += self.record(9, 2, self.words(event, 0x10010) + self.pack('II', 7, 7)
                                 + self.words(self.time, 0, 250, *counters, len(chain), *chain, *rest))
        return self

    def magic(self):
        return b'PERFILE2' if self.order == '<' else b'2ELIFREP'

    def stream(self):
        attrs = [self.record(64, 0, attr + self.words(index + 1)) for index, attr in enumerate(self.attrs)]
        features = [self.record(80, 0, self.words(number) + self.features[number]) for number in (4, 6)]
        return b''.join([self.magic(), self.words(16), *attrs, *features, self.data])

    def file(self):
        ids = self.words(*range(1, len(self.attrs) + 1))
        attrs = b''.join(attr + self.words(104 + 8 * index, 8) for index, attr in enumerate(self.attrs))
        start = 104 + len(ids) + len(attrs)
        sizes = [len(content) for content in self.features.values()]
        offsets = itertools.accumulate(sizes, initial=start + len(self.data) + 16 * len(sizes))
        header = self.words(104, 128, 104 + len(ids), len(attrs), start, len(self.data), 0, 0,
                            sum(1 << number for number in self.features), 0, 0, 0)
        return b''.join([self.magic(), header, ids, attrs, self.data,
                         *(self.words(*place) for place in zip(offsets, sizes)), *self.features.values()])


def recordings(code=0x10400):
    """`code` is an address in the code of /bin/program."""
    kernel, user = Recording.KERNEL, Recording.USER
    text = 0xffffffff81000000
    for order in '<>':
        yield Recording(order=order).map_program().sample([user, code, code + 9]).add(68, b'').sample([]).stream()
    yield (Recording().map(text, 0x1000, b'[kernel.kallsyms]_text', misc=1, offset=text)
           .map(0xffffffffc0000000, 0x2000, b'/nf-tables.ko', misc=1)
           .add(17, words(0x5000) + struct.pack('<IHH', 64, 1, 0) + padded(b'bpf_prog'))
           .sample([kernel, text + 16, 0xffffffffc0001000, 0x5000]).file())
    yield (Recording().map(0x1000, 0x2000, b'//anon').map(0x8000, 0x1000, b'/jit-7.dump')
           .map(0x9000, 0x1000, b'[vdso]').sample([user, 0x1010, 0x2001, 0x9001]).stream())
    yield (Recording().map_program().add(7, struct.pack('<4IQ', 8, 7, 8, 7, 0)).add(2, words(1, 5))
           .sample([kernel, text, Recording.DEFERRED, 33]).add(22, words(33, 1, code))
           .add(4, struct.pack('<4IQ', 7, 1, 7, 1, 0)).stream())
    yield (Recording(Recording.READ, events=2).sample([code], counters=[2, 10, 1, 20, 2])
           .sample([code], counters=[2, 15, 1, 20, 2], event=2).file())
    yield Recording(Recording.BRANCHES).map_program().sample([user, code], rest=[1, code, code + 4, 0]).stream()
    stack = [48, code + 24, 0x7020, code + 40, code + 9, 0, code + 60, 48]
    for machine, registers in ((b'x86_64', [0x7008, 0x7000, code]), (b'aarch64', [0x7008, code + 8, 0x7000, code])):
        yield (Recording(Recording.REGISTERS_AND_STACK, machine=machine).map_program()
               .sample([user, code], rest=[2, *registers, *stack]).stream())
    packed = Recording().map_program().sample([user, code])
    frame = b'\x28\xb5\x2f\xfd\0\0' + struct.pack('<I', len(packed.data) << 3)[:3] + packed.data  # One raw block.
    packed.data = packed.record(81, 0, frame)
    yield packed.stream()


def recordings_with_files():
    program = elf_files()[0]
    code = 0x10000 + program.index(b'\x90' * 32) - 64
    for recording in recordings(code):
        files = [program] if b'/bin/program' in recording else [b'', KALLSYMS, PERF_MAP, jit_dump()]
        yield NEXT_FILE.join([recording, *files])


def varints(*numbers):
    """As in JFR, for numbers below 2**14."""
    return b''.join(bytes([number] if number < 128 else [number & 127 | 128, number >> 7]) for number in numbers)


def flight_recording(event, weight=''):
    """A chunk with two events of this type. In a field, * marks the key of a constant, and [] an array."""
    classes = {
        'long': '', 'boolean': '', 'java.lang.String': '', 'jdk.jfr.Timespan': '',
        'Symbol': 'string:java.lang.String', 'Class': 'name:*Symbol',
        'Method': 'type:*Class name:*Symbol descriptor:*Symbol', 'Frame': 'method:*Method lineNumber:long',
        'Trace': 'truncated:boolean frames:[]Frame', 'Thread': 'javaName:java.lang.String osThreadId:long',
        event: f'startTime:long eventThread:*Thread stackTrace:*Trace objectClass:*Class {weight or "other"}:long'}
    ids = {name: number for number, name in enumerate(classes, 2)}
    strings = {}

    def element(tag, attributes, children=()):
        texts = [tag, *(str(text) for pair in attributes.items() for text in pair)]
        first, *rest = [strings.setdefault(text, len(strings)) for text in texts]
        return varints(first, len(attributes), *rest, len(children)) + b''.join(children)

    def field(name, kind):
        marks = {'*': {'constantPool': 'true'}, '[': {'dimension': 1}}.get(kind[0], {})
        unit = [element('annotation', {'class': ids['jdk.jfr.Timespan'], 'value': 'TICKS'})]
        return element('field', {'name': name, 'class': ids[kind.lstrip('*[]')], **marks}, unit * (name == 'duration'))

    def string(text, encoding=3):
        return varints(encoding, len(text)) + text.encode()

    def sized(body):
        return bytes([(len(body) + 2) & 127 | 128, (len(body) + 2) >> 7]) + body

    root = element('root', {}, [element('class', {'name': name, 'id': ids[name]},
                                        [field(*text.split(':')) for text in fields.split()])
                                for name, fields in classes.items()])
    metadata = sized(varints(0, 0, 0, 0, len(strings)) + b''.join(map(string, strings)) + root)
    pools = {'java.lang.String': [string('main', 5)], 'Symbol': [string('a/Oven'), string('bake', 4), string('()L;')],
             'Class': [varints(1)], 'Method': [varints(1, 2, 1), varints(1, 2, 3)],
             'Trace': [varints(0, 2, 1, 7, 2, 9), varints(1, 1, 1, 8)], 'Thread': [varints(2, 1, 77)]}
    checkpoint = sized(varints(1, 0, 0, 0, 0, len(pools)) + b''.join(
        varints(ids[name], len(values)) + b''.join(varints(key) + value for key, value in enumerate(values, 1))
        for name, values in pools.items()))
    body = metadata + checkpoint + b''.join(sized(varints(ids[event], n, 1, n, 1, 500)) for n in (1, 2))
    return b'FLR\0\0\2\0\1' + words(68 + len(body), 68 + len(metadata), 68, 10**18, 10**9, 0, 10**9,
                                    order='>') + b'\0\0\0\1' + body


def flight_recordings():
    return [flight_recording('jdk.ExecutionSample'), flight_recording('jdk.ObjectAllocationSample', 'weight'),
            flight_recording('jdk.CPUTimeSamplesLost', 'lostSamples') + flight_recording('jdk.ThreadPark', 'duration')]


BINARY_SEEDS = {
    'elf': elf_files,
    'unwinding': elf_files,
    'kallsyms': lambda: [KALLSYMS],
    'perf-map': lambda: [PERF_MAP],
    'jitdump': lambda: [jit_dump('<'), jit_dump('>')],
    'perf-data': recordings,
    'perf-data-with-files': recordings_with_files,
    'jfr': flight_recordings,
}
