/* Cortex-M and RISC-V in QEMU, which starts with its RAM zeroed. The files "input" and "output" are the host's. */
enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_EXIT = 0x18 };
enum { READ_BINARY = 1, WRITE_BINARY = 5, APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };

extern uint8_t end_of_data[], end_of_ram[];
int main(void);

#ifdef __riscv
#define CLOCK_MASK UINT32_MAX

__attribute__((naked, section(".start"))) void start(void) { __asm__("la sp, end_of_ram\n j main"); }

INLINE uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
    register uintptr_t a0 __asm__("a0") = operation;
    register uintptr_t a1 __asm__("a1") = argument;
    /* The three instructions must be uncompressed, and on one page. */
    __asm__ volatile(".balign 16\n .option push\n .option norvc\n slli x0, x0, 0x1f\n ebreak\n srai x0, x0, 7\n .option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
    return a0;
}

INLINE uint8_t *stack_pointer(void) {
    uint8_t *pointer;
    __asm__ volatile("mv %0, sp" : "=r"(pointer));
    return pointer;
}

INLINE void start_clock(void) {}

INLINE uint32_t clock_now(void) {
    uint32_t count;
    __asm__ volatile("csrr %0, minstret" : "=r"(count)::"memory");
    return count;
}
#else
/* SysTick counts the CPU's clock downwards. Under -icount shift=0, an instruction takes a nanosecond. */
#define SYSTICK ((volatile uint32_t *)0xE000E010)
#define CLOCK_MASK 0xFFFFFFU
enum { CONTROL, RELOAD, CURRENT, ENABLE_ON_CPU_CLOCK = 5 };

INLINE uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static void fault(void) { semihost(SYS_EXIT, RUN_TIME_ERROR); }

__attribute__((section(".start"))) const struct {
    uint8_t *stack;
    int (*reset)(void);
    void (*faults[2])(void);
} start = {end_of_ram, main, {fault, fault}};

INLINE uint8_t *stack_pointer(void) {
    uint8_t *pointer;
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

INLINE void start_clock(void) {
    SYSTICK[RELOAD] = CLOCK_MASK;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = ENABLE_ON_CPU_CLOCK;
}

INLINE uint32_t clock_now(void) { return ~SYSTICK[CURRENT]; }
#endif

static uintptr_t input, output;

INLINE uintptr_t file_call(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third) {
    static uintptr_t arguments[3];
    arguments[0] = first;
    arguments[1] = second;
    arguments[2] = third;
    return semihost(operation, (uintptr_t)arguments);
}

INLINE void open_port(void) {
    input = file_call(SYS_OPEN, (uintptr_t) "input", READ_BINARY, sizeof "input" - 1);
    output = file_call(SYS_OPEN, (uintptr_t) "output", WRITE_BINARY, sizeof "output" - 1);
    start_clock();
}

INLINE void receive(void *data, unsigned size) { file_call(SYS_READ, input, (uintptr_t)data, size); }

INLINE void send(const void *data, unsigned size) { file_call(SYS_WRITE, output, (uintptr_t)data, size); }

INLINE void finish(void) { semihost(SYS_EXIT, APPLICATION_EXIT); }
