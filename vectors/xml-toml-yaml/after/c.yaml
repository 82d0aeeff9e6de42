# the same
a:
  x: 'no'
b: {x: no}
