// Compiled into the small ELF files that are the seeds of the targets elf and unwinding.

extern int imported(int);
extern void fill(char*);

static inline int inner(int x) { return imported(x) + 1; }
static inline int outer(int x) { return inner(x) * inner(x + 1); }

int _ZN4oven4bakeEi(int x) {
  char room[x];
  fill(room);
  return outer(room[0]);
}

__attribute__((weak, alias("_ZN4oven4bakeEi"))) int bake(int);

static void* resolve(void) { return bake; }
__attribute__((ifunc("resolve"), visibility("protected"))) int chosen(int);
int leaf(int x) { return chosen(x); }

#ifdef __x86_64__
// A symbol with no size, whose unwind rules are expressions.
__asm__(
    ".text\n.globl handler\nhandler:\n.cfi_startproc\n.cfi_signal_frame\n"
    // The CFA is rsp + 8 + ((rip & 15) >= 11) << 3, as in a PLT.
    ".cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22\n"
    // rbp is stored at *rsp + 8.
    ".cfi_escape 0x10, 6, 5, 0x77, 0, 0x06, 0x23, 8\n"
    ".cfi_register 3, 12\n.skip 32, 0x90\nret\n.cfi_endproc\n");
#endif
