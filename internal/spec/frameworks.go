package spec

// A Framework is a library whose names a spec may use.
type Framework struct {
	Prefix string // before the colon in a spec
	Title  string
	Module string // what precedes the rows' names in source code; empty if the names are not code
	Rows   []Row
}

// Frameworks holds the names of PyTorch 2.14, Keras 3.15, JAX 0.10, ONNX 1.22
// and transformers 5.17, each checked against that version's source.
var Frameworks = [...]Framework{
	{"torch", "PyTorch", "torch.", torch},
	{"keras", "Keras", "keras.", keras},
	{"jax", "JAX", "jax.", jax},
	{"onnx", "ONNX", "", onnx},
	{"hf", "Hugging Face", "", huggingFace},
}

// The functions that are not elementwise. Resolve recognises their names, so that
// a caller can either run them or explain why it cannot.
const (
	Softmax    = "softmax"     // its parameter is the axis
	LogSoftmax = "log_softmax" // likewise
	PReLU      = "prelu"
	Gated      = "glu"
)

var notElementwise = []Row{
	{Softmax, "axis=-1", "softmax(axis)"},
	{LogSoftmax, "axis=-1", "log_softmax(axis)"},
	{PReLU, "slope=0.25", "prelu"},
	{"glu swiglu geglu reglu", "", "glu"},
}

// The in-place names, such as relu_, match the rows below because underscores are ignored.
var torch = []Row{
	{"nn.Identity", "", "identity"},
	{"nn.Sigmoid nn.functional.sigmoid sigmoid special.expit", "", "sigmoid"},
	{"nn.Tanh nn.functional.tanh tanh", "", "tanh"},
	{"nn.ReLU nn.functional.relu relu", "inplace=False", "relu"},
	{"nn.LeakyReLU nn.functional.leaky_relu", "negative_slope=0.01, inplace=False", "leaky_relu(negative_slope)"},
	{"nn.ELU nn.functional.elu", "alpha=1, inplace=False", "elu(alpha)"},
	{"nn.SELU nn.functional.selu selu", "inplace=False", "selu"},
	{"nn.GELU nn.functional.gelu", "approximate='none'", geluByWord},
	{"nn.SiLU nn.functional.silu", "inplace=False", "silu"},
	{"nn.Mish nn.functional.mish", "inplace=False", "mish"},
	// PyTorch returns x above the threshold. From 20 on, that is softplus to float32's precision.
	{"nn.Softplus nn.functional.softplus", "beta=1, threshold=20", "softplus(beta) if threshold>=20"},
	{"nn.Hardswish nn.functional.hardswish", "inplace=False", "hardswish"},
	{"nn.Hardsigmoid nn.functional.hardsigmoid", "inplace=False", "hardsigmoid"},
	{"nn.ReLU6 nn.functional.relu6", "inplace=False", "relu6"},
	{"nn.CELU nn.functional.celu celu", "alpha=1, inplace=False", "celu(alpha)"},
	{"nn.Hardtanh nn.functional.hardtanh", "min_val=-1, max_val=1, inplace=False", "hardtanh(min_val, max_val)"},
	{"nn.Hardtanh", "min_value=-1, max_value=1, inplace=False", "hardtanh(min_value, max_value)"}, // deprecated keywords
	{"nn.LogSigmoid nn.functional.logsigmoid", "", "log_sigmoid"},
	{"nn.Softsign nn.functional.softsign", "", "softsign"},
	{"nn.Hardshrink nn.functional.hardshrink hardshrink", "lambd=0.5", "hardshrink(lambd)"},
	{"nn.Softshrink nn.functional.softshrink", "lambd=0.5", "softshrink(lambd)"},
	{"nn.Tanhshrink nn.functional.tanhshrink", "", "tanhshrink"},
	{"nn.Threshold nn.functional.threshold threshold", "threshold, value, inplace=False", "threshold(threshold, value)"},
	// PyTorch has deprecated leaving dim out, and then guesses it from the rank.
	{"nn.Softmax nn.functional.softmax softmax special.softmax", "dim=-1", "softmax(dim)"},
	{"nn.LogSoftmax nn.functional.log_softmax log_softmax special.log_softmax", "dim=-1", "log_softmax(dim)"},
	{"nn.PReLU nn.functional.prelu", "num_parameters=1, init=0.25", "prelu"},
	{"nn.GLU nn.functional.glu", "dim=-1", "glu"},
	{"nn.RReLU nn.functional.rrelu nn.Softmin nn.functional.softmin nn.Softmax2d nn.functional.gumbel_softmax", "", ""},
	{"nn.Linear nn.functional.linear nn.MultiheadAttention", "", ""},
}

var keras = []Row{
	{"activations.linear layers.Identity", "", "identity"},
	{"activations.sigmoid ops.sigmoid", "", "sigmoid"},
	{"activations.tanh ops.tanh", "", "tanh"},
	{"activations.relu", "negative_slope=0, max_value=None, threshold=0", kerasReLU},
	{"layers.ReLU", "max_value=None, negative_slope=0, threshold=0", kerasReLU},
	{"ops.relu", "", "relu"},
	{"activations.leaky_relu ops.leaky_relu", "negative_slope=0.2", "leaky_relu(negative_slope)"},
	{"layers.LeakyReLU", "negative_slope=0.3", "leaky_relu(negative_slope)"},
	{"layers.LeakyReLU", "alpha=0.3", "leaky_relu(alpha)"}, // deprecated keyword
	{"activations.elu layers.ELU ops.elu", "alpha=1", "elu(alpha)"},
	{"activations.selu ops.selu", "", "selu"},
	{"activations.gelu", "approximate=False", geluByBool},
	{"ops.gelu", "approximate=True", geluByBool},
	{"activations.silu activations.swish ops.silu ops.swish", "", "silu"},
	{"activations.mish", "", "mish"},
	{"activations.softplus ops.softplus", "", "softplus"},
	{"activations.hard_silu activations.hard_swish ops.hard_silu ops.hard_swish", "", "hardswish"},
	{"activations.hard_sigmoid ops.hard_sigmoid", "", "hardsigmoid"},
	{"activations.relu6 ops.relu6", "", "relu6"},
	{"activations.celu ops.celu", "alpha=1", "celu(alpha)"},
	{"activations.hard_tanh ops.hard_tanh", "", "hardtanh"},
	{"activations.log_sigmoid ops.log_sigmoid", "", "log_sigmoid"},
	{"activations.softsign ops.softsign", "", "softsign"},
	{"activations.hard_shrink ops.hard_shrink", "threshold=0.5", "hardshrink(threshold)"},
	{"activations.soft_shrink ops.soft_shrink", "threshold=0.5", "softshrink(threshold)"},
	{"activations.tanh_shrink ops.tanh_shrink", "", "tanhshrink"},
	{"activations.threshold ops.threshold", "threshold, default_value", "threshold(threshold, default_value)"},
	{"activations.softmax layers.Softmax ops.softmax", "axis=-1", "softmax(axis)"},
	{"activations.log_softmax ops.log_softmax", "axis=-1", "log_softmax(axis)"},
	{"layers.PReLU", "", "prelu"},
	{"activations.glu ops.glu", "axis=-1", "glu"},
	{"activations.exponential", "", "exponential"},
	{"activations.sparse_plus ops.sparse_plus", "", "sparse_plus"},
	{"activations.sparse_sigmoid ops.sparse_sigmoid", "", "sparse_sigmoid"},
	{"activations.squareplus ops.squareplus", "b=4", "squareplus(b)"},
	{"activations.sparsemax ops.sparsemax", "", ""},
}

var jax = []Row{
	{"nn.identity", "", "identity"},
	{"nn.sigmoid lax.logistic scipy.special.expit", "", "sigmoid"},
	{"nn.tanh numpy.tanh lax.tanh", "", "tanh"},
	{"nn.relu", "", "relu"},
	{"nn.leaky_relu", "negative_slope=0.01", "leaky_relu(negative_slope)"},
	{"nn.elu", "alpha=1", "elu(alpha)"},
	{"nn.selu", "", "selu"},
	{"nn.gelu", "approximate=True", geluByBool},
	{"nn.silu nn.swish", "", "silu"},
	{"nn.mish", "", "mish"},
	{"nn.softplus", "", "softplus"},
	{"nn.hard_silu nn.hard_swish", "", "hardswish"},
	{"nn.hard_sigmoid", "", "hardsigmoid"},
	{"nn.relu6", "", "relu6"},
	{"nn.celu", "alpha=1", "celu(alpha)"},
	{"nn.hard_tanh", "", "hardtanh"},
	{"nn.log_sigmoid", "", "log_sigmoid"},
	{"nn.soft_sign", "", "softsign"},
	{"nn.softmax", "axis=-1", "softmax(axis)"},
	{"nn.log_softmax", "axis=-1", "log_softmax(axis)"},
	{"nn.glu", "axis=-1", "glu"},
	{"nn.sparse_plus", "", "sparse_plus"},
	{"nn.sparse_sigmoid", "", "sparse_sigmoid"},
	{"nn.squareplus", "b=4", "squareplus(b)"},
	{"nn.log1mexp", "", "log1mexp"},
	{"nn.logsumexp nn.logmeanexp nn.standardize nn.one_hot", "", ""},
}

// ONNX stores attributes as float32, so its own defaults are these, rounded.
var onnx = []Row{
	{"Identity", "", "identity"},
	{"Sigmoid", "", "sigmoid"},
	{"Tanh", "", "tanh"},
	{"Relu", "", "relu"},
	{"LeakyRelu", "alpha=0.01", "leaky_relu(alpha)"},
	{"Elu", "alpha=1", "elu(alpha)"},
	{"Selu", "alpha=1.6732632423543772, gamma=1.0507009873554805", "selu(alpha, gamma)"},
	{"Gelu", "approximate='none'", geluByWord},
	{"Swish", "alpha=1", "swish(alpha)"},
	{"Mish", "", "mish"},
	{"Softplus", "", "softplus"},
	{"HardSwish", "", "hardswish"},
	{"HardSigmoid", "alpha=0.2, beta=0.5", "hardsigmoid(alpha, beta)"},
	{"Celu", "alpha=1", "celu(alpha)"},
	{"Clip", "min=None, max=None", onnxClip},
	{"Softsign", "", "softsign"},
	{"Shrink", "bias=0, lambd=0.5", "hardshrink(lambd) if bias=0; softshrink(lambd) if bias=lambd"},
	{"ThresholdedRelu", "alpha=1", "threshold(alpha, 0)"},
	{"Softmax", "axis=-1", "softmax(axis)"},
	{"LogSoftmax", "axis=-1", "log_softmax(axis)"},
	{"PRelu", "", "prelu"},
	{"Hardmax", "", ""},
}

// The keys of transformers.activations.ACT2FN, which a config.json names.
var huggingFace = []Row{
	{"linear", "", "identity"},
	{"sigmoid", "", "sigmoid"},
	{"tanh", "", "tanh"},
	{"relu", "", "relu"},
	{"leaky_relu", "", "leaky_relu"},
	{"gelu gelu_python", "", "gelu"},
	{"gelu_pytorch_tanh gelu_new gelu_fast gelu_accurate gelu_python_tanh", "", "gelu_tanh"},
	{"silu swish", "", "silu"},
	{"mish", "", "mish"},
	{"hardswish", "", "hardswish"},
	{"relu6", "", "relu6"},
	{"quick_gelu", "", "quick_gelu"},
	{"relu2", "", "relu2"},
	{"prelu", "", "prelu"},
	{"gelu_10", "", "gelu_10"},
	{"laplace", "", "laplace"},
	{"sqrtsoftplus", "", "sqrtsoftplus"},
	{"xielu", "", "xielu"},
}

const (
	geluByWord = "gelu if approximate='none'; gelu_tanh if approximate='tanh'"
	geluByBool = "gelu if approximate=False; gelu_tanh if approximate=True"

	kerasReLU = "relu if negative_slope=0, max_value=None, threshold=0; " +
		"relu6 if negative_slope=0, max_value=6, threshold=0; " +
		"leaky_relu(negative_slope) if max_value=None, threshold=0; " +
		"hardtanh(0, max_value) if negative_slope=0, threshold=0; " +
		"threshold(threshold, 0) if negative_slope=0, max_value=None"

	onnxClip = "identity if min=None, max=None; " +
		"relu if min=0, max=None; " +
		"relu6 if min=0, max=6; " +
		"threshold(min, min) if max=None; " +
		"hardtanh(min, max)"
)
