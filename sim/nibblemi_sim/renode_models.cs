// What Renode lacks: a serial line on a file descriptor, and an ESP32 UART that can receive.
using System;
using System.IO;
using System.Threading;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Microsoft.Win32.SafeHandles;

namespace Antmicro.Renode.Peripherals.UART
{
    public static class SerialLine
    {
        // A monitor command of every UART. It first sends a zero, which tells the host that the machine is ready.
        public static void AttachLine(this IUART uart, int descriptor)
        {
            var handle = new SafeFileHandle((IntPtr)descriptor, ownsHandle: false);
            var input = new FileStream(handle, FileAccess.Read, bufferSize: 0);
            var output = new FileStream(handle, FileAccess.Write, bufferSize: 0);
            output.WriteByte(0);
            uart.CharReceived += output.WriteByte;
            new Thread(() => Forward(input, uart)) { IsBackground = true }.Start();
        }

        private static void Forward(Stream input, IUART uart)
        {
            var time = uart.GetMachine().LocalTimeSource;
            var buffer = new byte[4096];
            for(int count; (count = input.Read(buffer, 0, buffer.Length)) > 0;)
            {
                var bytes = buffer[..count];
                // Only a UARTBase locks its queue. Any other must be given bytes while the CPU stands still.
                if(uart is UARTBase) Array.ForEach(bytes, uart.WriteChar);
                else time.ExecuteInNearestSyncedState(_ => Array.ForEach(bytes, uart.WriteChar));
            }
        }
    }

    // The FIFO and its counts. There is no baud rate and no overrun: bytes wait until the FIFO has room.
    public class PolledEspUart : UARTBase, IDoubleWordPeripheral, IKnownSize
    {
        public PolledEspUart(IMachine machine) : base(machine) {}

        public uint ReadDoubleWord(long offset)
        {
            switch(offset)
            {
            case Fifo:
                emptyPolls = 0;
                readAt = (readAt + 1) % FifoLength;
                return TryGetCharacter(out var received) ? received : 0u;
            case ClockDivider:
                return divider;
            case Status:
                // Firmware that only polls would keep a core of this computer busy.
                if(Count == 0 && ++emptyPolls > IdlePolls) arrived.WaitOne(millisecondsTimeout: 50);
                return Held;
            case RxPointers:
                return readAt << 2 | (readAt + Held) % FifoLength << 13;
            default:
                return 0;
            }
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            emptyPolls = 0;
            if(offset == Fifo) TransmitCharacter((byte)value);
            if(offset == ClockDivider) divider = value;
        }

        public long Size => 0x100;
        public override Bits StopBits => Bits.One;
        public override Parity ParityBit => Parity.None;
        public override uint BaudRate => 115200;

        protected override void CharWritten() => arrived.Set();
        protected override void QueueEmptied() {}

        private uint Held => Math.Min((uint)Count, FifoLength);

        private const long Fifo = 0, ClockDivider = 0x14, Status = 0x1C, RxPointers = 0x60;
        private const uint FifoLength = 128, IdlePolls = 8;
        private readonly AutoResetEvent arrived = new AutoResetEvent(false);
        private uint readAt, emptyPolls;
        private uint divider = 347 | 3 << 20; // as the ROM leaves it: 40 MHz / 115200
    }
}
