// The gates of Quantinuum's hqslib1.inc that qelib1.inc lacks, or that differ from it.

gate Rz(t) a { rz(t) a; }
gate U1q(t, f) a { rz(-f) a; rx(t) a; rz(f) a; }
gate ZZ a, b { rzz(pi / 2) a, b; }
gate RZZ(t) a, b { rzz(t) a, b; }
gate Rxxyyzz(f, g, t) a, b { rxx(f) a, b; sx a; sx b; rzz(g) a, b; sxdg a; sxdg b; rzz(t) a, b; }
gate sleep(t) a { }
gate cs a, b { cp(pi / 2) a, b; }
gate csdg a, b { cp(-pi / 2) a, b; }

// It has the other square root of X.
gate c3sqrtx a, b, c, d { inv @ c3sqrtx a, b, c, d; }
