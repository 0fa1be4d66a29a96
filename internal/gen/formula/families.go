package formula

import "github.com/ogive-go/ogive/internal/gen/decl"

// A Family is a group of kernels that share their generated files.
type Family struct {
	Name    string // the prefix of the files
	Kernels []decl.Kernel
}

// Families lists every kernel but the activations, which are in Catalogue, and those of matrix products.
var Families = []Family{
	{"arithmetic", arithmeticKernels},
	{"attention", attentionKernels},
	{"convert", conversionKernels},
	{"elementary", elementaryKernels},
	{"loss", lossKernels},
	{"norm", normKernels},
	{"optimizer", optimizerKernels},
	{"prelu", preluKernels},
	{"softmax", softmaxKernels},
	{"winograd", winogradKernels},
}
