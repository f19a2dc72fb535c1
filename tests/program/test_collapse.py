"""profconv collapse. The expected text follows from the rules in docs/collapse.md."""

from support import ProgramTest

MIXED = [
    "ffffffff81000010 schedule+0x10 ([kernel.kallsyms])",
    "7d8 nf_hook ([nf_conntrack])",
    "8c3453 tcp_sendmsg (/boot/vmlinux)",
    "900 [unknown] ([vdso])",
    "7f01 Lcom/shop/Cart;::total (/tmp/perf-41.map)",
    "2ad7 [unknown] (/lib/libc.so.6)",
    "0 [unknown] ([unknown])",
]


def record(frames, thread="my app 41/42", event="5 cycles"):
    return f"{thread} [001] 10.000001: {event}: \n" + "".join(f"\t{frame}\n" for frame in frames) + "\n"


class CollapseTest(ProgramTest):
    def collapse(self, text, *flags):
        return self.profconv("collapse", *flags, input=text.encode()).stdout.decode()

    def test_annotations(self):
        plain = ("my_app;[unknown];[libc.so.6];Lcom/shop/Cart:::total{j};[[vdso]]{k};"
                 "tcp_sendmsg{k};nf_hook{k};schedule{k} 5\n")
        for flags, k, j in [([], "", ""), (["--kernel"], "_[k]", ""), (["--jit"], "", "_[j]"),
                            (["--all"], "_[k]", "_[j]")]:
            with self.subTest(flags):
                self.assertEqual(self.collapse(record(MIXED), *flags), plain.format(k=k, j=j))
        self.assertEqual(self.collapse(record(MIXED[-2:]), "--addrs"), "my_app;[unknown <0>];[libc.so.6 <2ad7>] 5\n")

    def test_roots(self):
        text = "".join(record(["1 f (/a)"], thread) for thread in ["my app 41/42", "my app 41/43", "swapper 0/0"])
        self.assertEqual(self.collapse(text), "my_app;f 10\nswapper;f 5\n")
        self.assertEqual(self.collapse(text, "--pid"), "my_app-41;f 10\nswapper-?;f 5\n")
        self.assertEqual(self.collapse(text, "--tid"), "my_app-41/42;f 5\nmy_app-41/43;f 5\nswapper-?/0;f 5\n")
        self.assertEqual(self.collapse(record(["1 f (/a)"], "app 12345"), "--tid"), "app-?/12345;f 5\n")

    def test_names_are_tidied(self):
        for symbol, frames in [
            ("ns::f(int, char)", ";ns::f"),
            ("ns::(anonymous namespace)::f(int)", ";ns::(anonymous namespace)::f"),
            ("(anonymous namespace)::f", ""),
            ("net/http.(*Client).Do", ";net/http.(*Client).Do"),
            ("RegExp:[\"'];", ";RegExp:[]:"),
            ("outer->inner->innermost", ";outer;inner_[i];innermost_[i]"),
            ("Ptr::operator->", ";Ptr::operator"),
            ("", "; "),
        ]:
            with self.subTest(symbol):
                self.assertEqual(self.collapse(record([f"10 {symbol} (/a)", "20 main (/a)"])),
                                 f"my_app;main{frames} 5\n")

    def test_only_java_loses_its_class_prefix(self):
        frames = ["1 Lorg/Box;.<init>(I)V (/tmp/perf-1.map)", "2 Launch (/a)"]
        self.assertEqual(self.collapse(record(frames, "java 1/1") + record(frames, "node 2/2")),
                         "java;Launch;org/Box:.<init> 5\nnode;Launch;Lorg/Box:.<init> 5\n")

    def test_source_lines(self):
        frames = ["ffffffff81000010 up_write ([kernel.kallsyms])\n  [kernel.kallsyms][ffffffff81000010]",
                  "10 main+0x5 (/a)\n  main.c:12", "27b25 start (/lib/libc.so.6)\n  libc.so.6[27b25]"]
        self.assertEqual(self.collapse(record(frames), "--srcline"),
                         "my_app;start:libc.so.6;main:main.c:12;up_write 5\n")
        self.assertEqual(self.collapse(record(frames)), "my_app;start;main;up_write 5\n")

    def test_the_first_event_is_the_default(self):
        text = record(["1 f (/a)"], event="7 instructions") + record(["1 g (/a)"], event="9 cycles:u")
        self.assertEqual(self.collapse(text), "my_app;f 7\n")
        self.assertEqual(self.collapse(text, "--event-filter=cycles:u"), "my_app;g 9\n")

    def test_what_the_script_loses_is_kept(self):
        self.assertEqual(self.collapse(record(["1 f (/a)"]) + record(["1 last (/a)"])[:-1]),
                         "my_app;f 5\nmy_app;last 5\n")
        self.assertEqual(self.collapse(record(["1 f (/a)"], "t 12345")), "t;f 5\n")
        self.assertEqual(self.collapse("             app 12345 1.000001: 5 cycles:      5603f3b841d0 f+0x31 (/a)\n"),
                         "app;f 5\n")

    def test_several_files_add_up(self):
        for name in "ab":
            self.write(name, record(MIXED[:1]))
        self.assertEqual(self.collapse("", "--tid", "--kernel", "a", "b"), "my_app-41/42;schedule_[k] 10\n")

    def test_other_flags_say_what_to_use(self):
        self.assertIn(b"perf script --inline", self.profconv("collapse", "--inline", status=2).stderr)
        self.assertIn(b"--srcline", self.profconv("collapse", "--context", status=2).stderr)
