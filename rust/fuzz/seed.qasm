OPENQASM 2.0;
include "qelib1.inc";
qreg q[3]; qreg r[3]; creg c[3]; // a comment
opaque o(t) a, b;
gate g(s, t) a, b { u3(s/2, -t^2, sin(pi*s)) a; barrier a, b; CX a, b; o(ln(2e0)) b, a; }
g(0.5, 1+2) q, r[0];
c3x q[0], q[1], r[1], r[2];
measure q -> c;
if (c == 5) swap q[0], r[1];
reset r;
