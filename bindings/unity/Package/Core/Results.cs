using System;

namespace WorldNav
{
    /// <summary>A list that the library fills. The call that gave it overwrites it next time.</summary>
    public sealed class Results<T> where T : struct
    {
        internal T[] Items = new T[16];

        /// <summary>The number of items.</summary>
        public int Count { get; private set; }

        internal UIntPtr Capacity => (UIntPtr)Items.Length;

        /// <summary>An item, without a copy.</summary>
        public ref T this[int index]
        {
            get
            {
                if ((uint)index >= (uint)Count)
                    ThrowOutOfRange();
                return ref Items[index];
            }
        }

        /// <summary>A copy to keep.</summary>
        public T[] ToArray()
        {
            var copy = new T[Count];
            Array.Copy(Items, copy, Count);
            return copy;
        }

        /// <summary>For <c>foreach</c>, which makes no garbage.</summary>
        public Enumerator GetEnumerator() => new Enumerator(this);

        /// <summary>Takes a call's outcome. False if the list had to grow, and the call must be repeated.</summary>
        internal bool Accept(Status status, UIntPtr count)
        {
            Count = 0;
            if (status == Status.ShortBuffer)
            {
                Items = new T[Math.Max(checked((int)count), 2 * Items.Length)];
                return false;
            }
            Native.Check(status);
            Count = (int)count;
            return true;
        }

        // Apart, so that the indexer is inlined.
        private static void ThrowOutOfRange() => throw new ArgumentOutOfRangeException("index");

        /// <summary>Goes through the items.</summary>
        public struct Enumerator
        {
            private readonly Results<T> results;
            private int index;

            internal Enumerator(Results<T> results)
            {
                this.results = results;
                index = -1;
            }

            /// <summary>The item in hand.</summary>
            public T Current => results[index];

            /// <summary>Goes to the next item, if there is one.</summary>
            public bool MoveNext() => ++index < results.Count;
        }
    }
}
