//! A line that ends in `//! words` must get a finding that holds those words, and no other line may get one.

use warpscope_base::source::{FileId, Span};

fn check(text: &str) {
    let (findings, sources) = crate::findings(text);
    let said_on = |line: u32| -> Vec<String> {
        let is_here = |span: Span| span.file == FileId::MAIN && sources.line(span) == line;
        let here = findings.iter().filter(|finding| finding.span.is_some_and(is_here));
        here.map(|finding| format!("{}; {}", finding.message, finding.help.as_deref().unwrap_or("")))
            .collect()
    };

    let mut wrong = String::new();
    let mut seen = 0;
    for (line, source) in (1..).zip(text.lines()) {
        let said = said_on(line);
        seen += said.len();
        let is_right = match source.split_once("//! ") {
            Some((_, words)) => said.len() == 1 && said[0].contains(words),
            None => said.is_empty(),
        };
        if !is_right {
            wrong += &format!("{line}: {}\n    {said:?}\n", source.trim());
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert_eq!(seen, findings.len(), "{findings:#?}");
}

#[test]
fn each_syntax_error_is_reported_once_and_the_rest_is_still_checked() {
    check(
        r#"class A : Script {
        float[] data = new float[4] //! expected `;` after `]`
        float values[4]; //! the brackets go with the type
        int count = ; //! expected an expression
        Helper() { } //! a method needs a result type
        void One() {
            int a = (1 + 2; //! expected `,` or `)`
            if a > 1 { a = 2; } //! expected `(`
            Print("open); //! no closing quote
        }
        void Two() {
            int b = 1 − 2; //! use a plain minus
            int in = 3; //! `in` is a keyword
            for (int i = 0; i < 3; i++) { //! this `{` has no `}`
                dta[i] = 1; //! did you mean `data`?
        [Kernel] void Three(uint i) { data[i] = 1.5x; } //! is not a number
    }"#,
    );
}

#[test]
fn csharp_and_hlsl_that_the_language_lacks_are_named() {
    check(
        r#"#define N 5 //! macros are not supported
    class A : Script {
        async void Later() { } //! `async` is not supported
        RWStructuredBuffer<float> buffer; //! use an array
        [numthreads(8, 8, 1)] void K(uint2 id) { } //! write `[Kernel(8, 8)]`
        void Start() {
            goto end; //! `goto` is not supported
            lock (this) { } //! use `Interlocked`
            float* p = null; //! pointers
            var cost = 1.5m; //! `decimal`
            __syncthreads(); //! use `Group.Sync()`
            int t = threadIdx.x; //! use `Group.LocalId`
            #pragma omp parallel for //! has no effect
        }
    }"#,
    );
}

#[test]
fn type_errors_give_the_cure() {
    check(
        r#"class A : Script {
        struct P { public float3 at; public float3 Copy => at; }
        const int Limit = 4;
        const int Circle = Circle + 1; //! depends on itself
        readonly int size = 1;
        P[] all;
        int Missing(int x) { if (x > 0) return 1; } //! not every path
        void Takes(int a, ref float b) { }
        void Start() {
            int i = 1.5f; //! add a cast: `(int)`
            float f = 1; double d = 2;
            f = d; //! add a cast: `(float)`
            uint u = -1; //! `-1` is `int`, but `uint` is needed
            if (i) { } //! compare it
            if (i = 2) { } //! write `==`
            float3 v = float4(1); //! take a part: `.xyz`
            v = float3(1, 2); //! has 3 components, and these arguments give 2
            v.w = 1; //! its components are `xyz`
            v.xx = v.yz; //! names a component twice
            v = float3x3.identity * v; //! use `mul(a, b)`
            f = f ^ 2; //! use `pow(x, y)`
            if (v < 1) { } //! use `all(...)`
            Limit = 5; //! is a constant
            size = 2; //! `readonly`
            all[0].Copy.x = 1; //! part of a copy
            all[0].ta = 1; //! `P` has no member `ta`
            foreach (var p in all) p.at = 0; //! the variable of a `foreach`
            Takes(1); //! takes 2 arguments, not 1
            Takes(1, f); //! must be passed with `ref`
            i = i / 0; //! by zero
            i == 2; //! does nothing as a statement
            i = all.Count; //! use `Length`
            f = Math.Sqr(f); //! did you mean `Sqrt`?
            f = dot(v); //! it is `float dot(floatN a, floatN b)`
            Print($"{f:D3}"); //! D
            switch (i) { case 1: i++; case 2: break; } //! fall through
            switch (i) { case 1: break; case 1: break; } //! already has a case
            break; //! not inside a loop
            if (i > 0); //! this `;` is the whole body
        }
    }"#,
    );
}

#[test]
fn what_a_side_cannot_run_is_refused_with_the_chain_of_calls() {
    check(
        r#"class A : Script {
                float[] a, b;
        float Sized(int n) => (new float[n])[0]; //! whose length is not a constant
        [GroupShared(4)] float[] tile;
        float Inner() { try { return 1; } finally { } } //! `try`; this is reached from the kernel `K` → `Outer` → `Inner`
        float Outer() => Inner();
        void Text() { string s = "a"; } //! strings
        void Swaps() { a = b; } //! an assignment to a field that holds an array
        void Nested() => Dispatch(K, 1); //! only the CPU launches kernels
        int Ping(int n) => Pong(n); //! recursion whose depth has no limit, and `Ping` calls itself
        int Pong(int n) => Ping(n);
                int Factorial(int n) => n < 2 ? 1 : n * Factorial(n - 1); //! `Factorial` calls itself
        [Kernel] void Unbounded(int i) => a[i] = Factorial(i);
        class Holder { public float[] cells; }
        [Kernel] void Leaks(int i, Holder holder) => holder.cells = new float[2]; //! what other threads or the CPU would see
        void Own() { int x = 0; Interlocked.Increment(ref x); } //! a thread's own variable
        [Kernel] void K(uint i) { Outer(); Sized((int)i); Text(); Swaps(); Nested(); Ping(1); Own(); Lane(); }
        [Kernel] void Paints(uint i) => Draw.Point(float3(0)); //! only in a `[Draw]` method
        public uint Lane() => Group.LocalIndex;
        void Waits() => Group.Sync(); //! works only in a kernel; this is reached from the CPU method `Start` → `Waits`
        class Texts : Tally { protected override uint Amount(uint i) => (uint)$"{i}".Length; } //! kernel `texts.Add` → `texts.Amount`
        Texts texts = new();
        void Start() {
            Waits(); texts.Run(1);
            tile[0] = 1; //! `[GroupShared]` memory works only in a kernel
        }
        public void Fine() { long big = 1L << 40; Print($"{big}"); }
    }"#,
    );
}

#[test]
fn kernels_attributes_and_libraries_are_checked() {
    check(
        r#"class A : Script {
        [Rang(0, 1)] public float a; //! did you mean `Range`?
        [Range(2, 1)] public float b; //! above its end
        [Range(0, a)] public float c; //! constant
        [ShowIf(a)] public float d; //! `bool` is needed
        [OnChange("Start")] public float e; //! without quotes
        [Password] public int f; //! a `string` field
        [GroupShared] float[] tile; //! needs a length
        [Kernel] void NoId() { } //! the first parameter of a kernel
        [Kernel] int Gives(uint i) => 1; //! returns `void`
        [Kernel(8, 8)] void Flat(uint i) { } //! more dimensions
        [Kernel(64, 64)] void Huge(uint2 id) { } //! 4096 threads
        [Kernel] void Scaled(uint i, float by) { }
        Tally plain = new(); //! is abstract
        Taly misspelt; //! did you mean `Tally`?
        class Lazy : Tally { } //! does not override the abstract `Amount`
        class Ones : Tally {
            protected override uint Amount(uint i) => 1;
            protected override uint Amuont(uint i) => 1; //! did you mean `Amount`?
        }
        struct Self { Self inner; } //! holds itself
        Ones ones = new();
        void Start() {
            Dispatch(Start, 1); //! put `[Kernel]`
            Dispatch(Scaled, 1); //! takes 1 argument after the size, not 0
            Dispatch(Scaled, uint2(1, 1), 2); //! this size has 2 components
            Dispatch(Scaled, 1.5f, 2); //! add a cast
            ones.secret = 1; //! is private to `Tally`
            Interlocked.Or(ref a, 1); //! works on integers of 32 or 64 bits
        }
    }"#,
    );
    check("class Plain { } //! no class derives from `Script`");
}

#[test]
fn parallel_loops_are_checked() {
    check(
        r#"class A : Script {
        struct Sum { public int n; public void Add() => n++; }
        void Start() {
            int total = 0; Sum sum = default;
            #pragma acc parallel loop
            for (int i = 0; i < 9; i++) total += i; //! `total` is captured by a parallel loop and is not a reduction
            Parallel.For(0, 9, i => total++); //! `total` is captured
            Parallel.For(0, 9, i => sum.Add()); //! this call changes `sum`
            #pragma acc parallel loop
            for (int i = 1; i < 9; i *= 2) { } //! known before it starts
            #pragma acc parallel loop
            for (int i = 0; i < 9; i++) { if (i > 3) break; } //! cannot be left early
            #pragma acc parallel loop
            for (int i = 0; i < 9; i++) i++; //! the variable of a parallel loop
            #pragma acc parallel loop collapse(2)
            for (int y = 0; y < 9; y++)
                for (int x = 0; x < y; x++) { } //! cannot depend on `y`
            #pragma acc parallel loop reduction(-:total) //! is not a reduction
            for (int i = 0; i < 9; i++) { }
            #pragma acc parallel loop colapse(2) //! did you mean `collapse`?
            for (int i = 0; i < 9; i++) { }
            #pragma acc parallel loop //! just before a `for` loop
            total = 1;
            double exact = 0;
            #pragma acc parallel loop reduction(+:exact)
            for (int i = 0; i < 9; i++) exact += i; //! `double`
        }
    }"#,
    );
}
