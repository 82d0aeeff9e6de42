a: &d {x: no}
b: *d
