package safetensors

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ogive-go/ogive"
)

// The names that the format gives to the types of elements.
const (
	Float16  = "F16"
	BFloat16 = "BF16"
	Float32  = "F32"
	Float64  = "F64"
	Int64    = "I64"
)

// A dtype is a type of element. Only floating-point types have conversions.
type dtype struct {
	size   int
	decode func(dst []float32, data []byte)
	encode func(data []byte, values []float32)
}

var dtypes = map[string]dtype{
	Float16:  floatType[ogive.Float16](),
	BFloat16: floatType[ogive.BFloat16](),
	Float32:  floatType[float32](),
	Float64:  floatType[float64](),
	Int64:    {size: 8},
}

func floatType[T ogive.Float]() dtype {
	size := int(unsafe.Sizeof(T(0)))
	return dtype{
		size: size,
		decode: func(dst []float32, data []byte) {
			swapIfBigEndian(data, size)
			ogive.Convert(dst, view[T](data))
			swapIfBigEndian(data, size)
		},
		encode: func(data []byte, values []float32) {
			ogive.Convert(view[T](data), values)
			swapIfBigEndian(data, size)
		},
	}
}

// view returns the memory of a slice as elements of another type.
func view[D, S any](s []S) []D {
	var d D
	return unsafe.Slice((*D)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(d))
}

// swapIfBigEndian converts elements between the file's byte order and the machine's.
func swapIfBigEndian(data []byte, size int) {
	if cpu.IsBigEndian {
		for element := range slices.Chunk(data, size) {
			slices.Reverse(element)
		}
	}
}

// IsFloat reports whether Decode and Encode take the named type.
func IsFloat(dtype string) bool { return dtypes[dtype].decode != nil }

// Decode converts the bytes that [Tensor.ReadAll] returns to float32. The result may share their memory.
func Decode(dtype string, data []byte) []float32 {
	t := dtypes[dtype]
	if dtype == Float32 && !cpu.IsBigEndian {
		return view[float32](data)
	}
	values := make([]float32, len(data)/t.size)
	t.decode(values, data)
	return values
}

// Encode returns values as the bytes of the named type, in the memory of buffer if they fit.
// If they are of that type already, it may return their own memory.
func Encode(buffer []byte, dtype string, values []float32) []byte {
	if dtype == Float32 && !cpu.IsBigEndian {
		return view[byte](values)
	}
	t := dtypes[dtype]
	data := slices.Grow(buffer[:0], len(values)*t.size)[:len(values)*t.size]
	t.encode(data, values)
	return data
}
