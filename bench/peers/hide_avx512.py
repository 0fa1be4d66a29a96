"""Hide AVX-512 from the libraries that are imported after this module, if HIDE_AVX512 is set.

ONNX Runtime has no setting for its instruction set: it asks the CPUID instruction. On a processor
with the flag cpuid_fault, Linux can make that instruction raise SIGSEGV in one process. The handler
below then answers in its place, with the bits of AVX-512 and AMX cleared.
"""

import ctypes
import mmap
import os
import signal

SYS_ARCH_PRCTL, ARCH_SET_CPUID, SA_SIGINFO = 158, 0x1012, 4
CPUID_OPCODE = b"\x0f\xa2"
# Where a ucontext_t keeps the registers, in 64-bit words from its start.
RBX, RDX, RAX, RCX, RIP = 16, 17, 18, 19, 21

# The bits to clear in EAX, EBX, ECX and EDX, by leaf and subleaf.
HIDDEN = {
    (7, 0): (0, 0xDC23_0000, 0x0000_5842, 0x03C0_010C),
    (7, 1): (0x0020_0020, 0, 0, 0x0008_0000),
}

# void cpuid(uint32_t registers[4]), which takes the leaf from EAX and the subleaf from ECX.
CPUID_FUNCTION = bytes.fromhex(
    "53"  # push rbx
    "8b07 8b4f08"  # load eax and ecx
    "0fa2"  # cpuid
    "8907 895f04 894f08 89570c"  # store eax, ebx, ecx and edx
    "5b c3"  # pop rbx, and return
)

libc = ctypes.CDLL(None, use_errno=True)
Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_uint64))


class Sigaction(ctypes.Structure):
    _fields_ = (
        ("handler", Handler),
        ("mask", ctypes.c_uint64 * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


def allow_cpuid(allowed: bool) -> None:
    if libc.syscall(SYS_ARCH_PRCTL, ARCH_SET_CPUID, ctypes.c_ulong(allowed)) != 0:
        raise OSError(ctypes.get_errno(), "cannot intercept CPUID")


def answer_cpuid(_signal: int, _info: int, context: "ctypes._Pointer[ctypes.c_uint64]") -> None:
    if ctypes.string_at(context[RIP], len(CPUID_OPCODE)) != CPUID_OPCODE:
        signal.signal(signal.SIGSEGV, signal.SIG_DFL)  # a real fault, which now ends the process
        return
    registers = (ctypes.c_uint32 * 4)(context[RAX], 0, context[RCX], 0)
    hidden = HIDDEN.get((registers[0], registers[2]), (0, 0, 0, 0))
    allow_cpuid(True)
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(ctypes.addressof(ctypes.c_char.from_buffer(code)))(
        registers
    )
    allow_cpuid(False)
    for place, value, bits in zip((RAX, RBX, RCX, RDX), registers, hidden, strict=True):
        context[place] = value & ~bits
    context[RIP] += len(CPUID_OPCODE)


if os.environ.get("HIDE_AVX512"):
    code = mmap.mmap(-1, mmap.PAGESIZE, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    code.write(CPUID_FUNCTION)
    action = Sigaction(handler=Handler(answer_cpuid), flags=SA_SIGINFO)
    libc.sigaction(signal.SIGSEGV, ctypes.byref(action), None)
    allow_cpuid(False)
