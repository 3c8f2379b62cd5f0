// What BQSKit and Quafu write without declaring it. OpenQASM 2 has no modifiers, so global phases are left out.

// Both
gate ct a, b { cp(pi / 4) a, b; }

// Quafu
gate sydg a { ry(-pi / 2) a; }
gate cnot a, b { cx a, b; }

// BQSKit. The angles of pxz are in half turns.
gate st a { p(pi / 8) a; }
gate U1q(t, f) a { rz(-f) a; rx(t) a; rz(f) a; }
gate pxz(t, f, g) a { rz(-pi * g) a; rx(pi * t) a; rz(pi * (g + f)) a; }
gate b a, c { rxx(-pi / 2) a, c; sx a; sx c; rzz(-pi / 4) a, c; sxdg a; sxdg c; }
gate sqisw a, b { rxx(-pi / 4) a, b; sx a; sx b; rzz(-pi / 4) a, b; sxdg a; sxdg b; }
gate fsim(t, f) a, b { rxx(t) a, b; sx a; sx b; rzz(t) a, b; sxdg a; sxdg b; cp(-f) a, b; }
gate syc a, b { sdg a; sdg b; cz a, b; swap a, b; cp(-pi / 6) a, b; }
gate diag(f, g, t) a, b { p(f) b; p(g) a; cp(t - f - g) a, b; }
gate ccp(t) a, b, c { ctrl @ cp(t) a, b, c; }
gate iccx a, b, c { ccx a, b, c; cp(pi / 2) a, b; }
