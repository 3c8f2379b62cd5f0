// Amazon Braket's gates, where their names are not the library's. Its matrices put the first operand highest.

gate i a { id a; }
gate si a { sdg a; }
gate ti a { tdg a; }
gate v a { sx a; }
gate vi a { sxdg a; }
gate phaseshift(t) a { p(t) a; }
gate prx(t, f) a { rz(-f) a; rx(t) a; rz(f) a; }
gate gpi(f) a { rz(-f) a; x a; rz(f) a; }
gate gpi2(f) a { rz(-f) a; rx(pi / 2) a; rz(f) a; }

gate cnot a, b { cx a, b; }
gate cv a, b { csx a, b; }
gate cphaseshift(t) a, b { cp(t) a, b; }
gate cphaseshift00(t) a, b { x a; x b; cp(t) a, b; x a; x b; }
gate cphaseshift01(t) a, b { x a; cp(t) a, b; x a; }
gate cphaseshift10(t) a, b { x b; cp(t) a, b; x b; }
gate xx(t) a, b { rxx(t) a, b; }
gate yy(t) a, b { sx a; sx b; rzz(t) a, b; sxdg a; sxdg b; }
gate zz(t) a, b { rzz(t) a, b; }
gate xy(t) a, b { rxx(-t / 2) a, b; sx a; sx b; rzz(-t / 2) a, b; sxdg a; sxdg b; }
gate iswap a, b { s a; s b; cz a, b; swap a, b; }
gate pswap(t) a, b { gphase(t / 2); rzz(t) a, b; swap a, b; }
gate ecr a, b { h b; rzz(pi / 2) a, b; h b; x a; }
gate ms(f, g, t) a, b { rz(-f) a; rz(-g) b; rxx(t) a, b; rz(f) a; rz(g) b; }

gate ccnot a, b, c { ccx a, b, c; }
