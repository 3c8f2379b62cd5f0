// What MQT Core, PyZX, old Qiskit and others write in either version without declaring it. Each gate that Qiskit has
// is Qiskit's, global phase included.

gate r(t, f) a { rz(-f) a; rx(t) a; rz(f) a; }

gate cs a, b { cp(pi / 2) a, b; }
gate csdg a, b { cp(-pi / 2) a, b; }
gate csxdg a, b { h b; cp(-pi / 2) a, b; h b; }
gate dcx a, b { cx a, b; cx b, a; }
gate ecr a, b { gphase(-pi / 4); s a; sx b; cx a, b; x a; }
gate iswap a, b { s a; s b; cz a, b; swap a, b; }
gate iswapdg a, b { sdg a; sdg b; cz a, b; swap a, b; }
gate ryy(t) a, b { sx a; sx b; rzz(t) a, b; sxdg a; sxdg b; }
gate rzx(t) a, b { h b; rzz(t) a, b; h b; }
gate xx_plus_yy(t, f) a, b { rz(f) a; rxx(t / 2) a, b; sx a; sx b; rzz(t / 2) a, b; sxdg a; sxdg b; rz(-f) a; }
gate xx_minus_yy(t, f) a, b { rz(-f) b; rxx(t / 2) a, b; sx a; sx b; rzz(-t / 2) a, b; sxdg a; sxdg b; rz(f) b; }

gate ccz a, b, c { h c; ccx a, b, c; h c; }
gate c3sx a, b, c, d { c3sqrtx a, b, c, d; }
gate rcccx a, b, c, d { rc3x a, b, c, d; }
