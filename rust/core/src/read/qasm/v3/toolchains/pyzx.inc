// What PyZX writes, in either version of the language, beyond the library.

gate csxdg a, b { h b; cp(-pi / 2) a, b; h b; }
gate ccz a, b, c { h c; ccx a, b, c; h c; }
