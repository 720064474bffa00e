//! Small inputs with known answers, and mistakes with their places.

use tdlang::{Loader, ValueRef};

/// The printed value of the field `X` of the def `D`.
fn x(text: &str) -> String {
    let records = Loader::new().load_text("test.td", text).unwrap();
    records.def("D").unwrap().get::<ValueRef>("X").unwrap().to_string()
}

#[test]
fn values() {
    let cases = [
        ("class A<int n> { int Y = n; int X = !mul(Y, 2); } def D : A<1> { let Y = 4; }", "8"),
        ("def D { bits<4> V = 0b0011; bits<4> X = V{0...3}; }", "{ 1, 1, 0, 0 }"),
        (
            "def D { list<int> X = !filter(n, !foreach(n, !range(5), !mul(n, n)), !gt(n, 3)); }",
            "[4, 9, 16]",
        ),
        (
            "class F<int n> { int V = !if(n, !mul(n, F<!sub(n, 1)>.V), 1); } def D { int X = F<5>.V; }",
            "120",
        ),
        ("def op; def D { dag X = !con((op 1:$a), (op \"b\")); }", "(op 1:$a, \"b\")"),
        (
            "multiclass M<int n> { if !gt(n, 1) then def \"\" { string X = NAME # n; } } defm D : M<2>;",
            "\"D2\"",
        ),
        (
            "class A; defset list<A> S = { foreach i = 2...1 in def A#i : A; } def D { list<A> X = S; }",
            "[A2, A1]",
        ),
        (
            "class C<int n> { bits<2> X = !cond(!eq(n, 0): 1, true: 0b10); } def D : C<1>;",
            "{ 1, 0 }",
        ),
        (
            "class C<int n> { bits<2> X = !cond(!eq(n, 0): 1, true: 0b10); } def D : C<0>;",
            "{ 0, 1 }",
        ),
        ("#define ON\n#ifdef ON\ndef D { int X = 1; }\n#else\n\" not lexed\n#endif", "1"),
        ("\u{feff}/* a /* nested */ größe */\r\ndef D {\r\n\tint X = 1;\r\n}", "1"),
    ];
    for (text, expected) in cases {
        assert_eq!(x(text), expected, "{text}");
    }
}

#[test]
fn mistakes() {
    let deep = format!("def D {{ dag X = {} }}", "(D ".repeat(20_000));
    let cases = [
        ("class Register; def D : Regster;", "did you mean `Register`?"),
        ("def D { int X = \"a\"; }", "must be of type `int`"),
        ("def D { bits<2> X = 4; }", "cannot be resolved"),
        ("def D; def D;", "defined twice"),
        ("def D { int X = 1 }", "syntax error"),
        ("class A : A;", "inherit from itself"),
        ("include \"self.td\"", "includes nest"),
        ("def D { string X = !subst(\"\", \"x\", \"abc\"); }", "empty string"),
        ("def D { list<int> X = !listsplat(0, -1); }", "a size of -1"),
        ("class F<int n> { int V = F<!add(n, 1)>.V; } def D : F<0>;", "evaluation nests"),
        ("def D { bit X = !match(\"a\", \"(\"); }", "regular expression"),
        ("class A; defvar a = !cast<A>(\"B\");", "`B`"),
        (&deep, "brackets nest"),
    ];
    for (text, expected) in cases {
        let error = Loader::new()
            .provide("self.td", "\ninclude \"self.td\"")
            .load_text("test.td", &format!("\n{text}"))
            .unwrap_err();
        let error = error.to_string();
        assert!(
            error.contains(expected) && error.contains(".td:2"),
            "{text:.80}\ngave {error:.600}"
        );
    }
}

#[test]
fn only_a_whole_guard_keeps_a_file_from_being_read_again() {
    let cases = [
        ("#ifndef G\n#define G\ndef : A;\n#endif\n", 1),
        ("#ifndef G\n#define G\n#endif\ndef : A;\n", 2),
        ("def : A;\n#ifndef G\n#define G\n#endif\n", 2),
        ("#ifndef G\n#define G\n#else\ndef : A;\n#endif\n", 1),
        ("#ifndef G\ndef : A;\n#endif\n", 2),
        ("#ifdef G\ndef : A;\n#endif\n#ifndef G\n#define G\n#endif\n", 1),
    ];
    for (text, count) in cases {
        let records = Loader::new()
            .provide("a.td", text)
            .load_text("test.td", "class A; include \"a.td\" include \"a.td\"")
            .unwrap();
        assert_eq!(records.defs_of("A").count(), count, "{text}");
    }
}

#[test]
fn a_record_remembers_the_chain_that_made_it() {
    let text = "multiclass M {\n def _a { int N; }\n}\ndefm X : M;";
    let records = Loader::new().load_text("test.td", text).unwrap();
    let def = records.def("X_a").unwrap();
    let lines: Vec<_> =
        def.spans().iter().map(|&span| records.sources().locate(span).line).collect();
    assert_eq!(lines, [2, 4]);
    assert_eq!(def.get::<i64>("N").unwrap_err().message(), "`N` must be a number, but is `?`");
}
