package engine

// A Shape describes row-major data around one axis, as an array [Outer][Length][Inner].
type Shape struct {
	Outer, Length, Inner int
	Last                 bool // the axis is the last one, and not merely followed by axes of length 1
}
