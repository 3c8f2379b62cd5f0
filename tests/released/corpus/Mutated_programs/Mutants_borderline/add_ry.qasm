OPENQASM 2.0;
include "qelib1.inc";
qreg q[26];
ry(0.4) q[0];
ry(0.00000004) q[0];
