package guide

import "github.com/ogive-go/ogive/internal/explain/papers"

// A convention is what an architecture's own literature uses.
type convention struct {
	title        string
	picks, avoid []Pick // the first pick is the first choice
}

var (
	avoidSigmoid = Pick{"sigmoid", "Its derivative is at most 1/4, so gradients vanish with depth, and its outputs are all positive.", papers.Glorot2010}
	avoidSELU    = Pick{"selu", "Its self-normalisation is derived for a plain stack of fully connected layers, which this is not.", papers.Klambauer2017}
	reluBaseline = Pick{"relu", "The cheapest, and the baseline that any other choice should beat.", papers.Nair2010}
)

var conventions = map[string]convention{
	mlp: {"an MLP", []Pick{
		{"relu", "The usual start: it is the cheapest, and passes the gradient unchanged wherever a unit is active.", papers.Nair2010},
		{"elu", "Its derivative is continuous and its mean nearer 0, for the cost of an exponential.", papers.Clevert2016},
	}, []Pick{avoidSigmoid, {"tanh", "It is zero-centred, but saturates on both sides, which slows a deep network.", papers.Glorot2010}}},

	cnn: {"a CNN", []Pick{
		{"relu", "The convention of convolutional networks: cheap, and it does not saturate on the right.", papers.Nair2010},
		{"silu", "Smooth, and often a little better in deep networks, though not on every task.", papers.Ramachandran2017},
		{"prelu", "It learns a slope for each channel, which helped on ImageNet.", papers.He2015},
	}, []Pick{avoidSigmoid, avoidSELU}},

	cnnEfficient: {"a high-performance CNN", []Pick{
		{"silu", "EfficientNet's choice: smooth, and often a little more accurate than relu in deep networks.", papers.Tan2019},
		{"gelu", "ConvNeXt's choice, with nearly the same shape as silu.", papers.Liu2022},
		reluBaseline,
	}, []Pick{avoidSigmoid, avoidSELU}},

	cnnMobile: {"a CNN for mobile devices", []Pick{
		{"hardswish", "MobileNetV3's choice: the shape of silu with no exponential, and it quantises well.", papers.Howard2019},
		{"relu6", "MobileNetV2's choice: its bounded output suits low-precision arithmetic.", papers.Sandler2018},
	}, []Pick{{"silu", "Its sigmoid is costly on small processors, and hard to quantise.", papers.Howard2019}, avoidSELU}},

	encoder: {"a Transformer encoder", []Pick{
		{"gelu", "The convention since BERT. Ask for it by name: torch.nn.Transformer defaults to relu.", papers.Devlin2019},
		{"geglu", "A gated unit, gelu(gate)·up, which did better with the same number of weights.", papers.Shazeer2020},
		{"relu", "The first Transformer's choice, and the cheapest.", papers.Vaswani2017},
	}, []Pick{avoidSigmoid, avoidSELU}},

	decoder: {"a Transformer decoder", []Pick{
		{"gelu", "The convention since the first GPT. GPT-2's weights need its tanh form, gelu_tanh.", papers.Radford2018},
		{"swiglu", "A gated unit, silu(gate)·up, which most recent language models use.", papers.Shazeer2020},
		{"silu", "It has nearly the same shape as gelu.", papers.Ramachandran2017},
	}, []Pick{avoidSigmoid, avoidSELU}},

	rnn: {"an LSTM or GRU", []Pick{
		{"tanh", "For the state, which it keeps bounded and zero-centred. The gates use sigmoid, to lie between 0 and 1.", papers.Hochreiter1997},
		{"softsign", "For the state: it has the same bounds as tanh, and approaches them more slowly.", papers.Glorot2010},
	}, []Pick{{"relu", "It has no bound, so a state that is fed back at every step can explode.", papers.Goodfellow2016}}},

	discriminator: {"a GAN's discriminator", []Pick{
		{"leaky_relu(0.2)", "DCGAN's choice: the generator learns only from the gradient that this network passes back.", papers.Radford2016},
		{"elu", "It too passes a gradient for negative inputs, though one that fades.", papers.Clevert2016},
	}, []Pick{{"relu", "It passes no gradient to the generator wherever a unit is inactive.", papers.Radford2016}, avoidSigmoid}},
}

// A rule holds the advice that follows from one trait of the network or its data.
type rule struct {
	trait, title string
	picks, avoid []Pick
	decidesIn    []string // the architectures in which it may overrule the convention
	suggestsIn   []string // the other architectures, in which its picks are only alternatives
	whyItWins    string   // why it overrules the convention and the later rules
	whyItLoses   string   // why the convention wins in the other architectures
}

const architectureFirst = "The architecture matters more to this choice than the data does."

// rules are in order of precedence.
var rules = []rule{{
	trait: NoNorm, title: "no normalisation",
	picks:      []Pick{{"selu", "It draws each layer towards a mean of 0 and a variance of 1, with no normalisation layer.", papers.Klambauer2017}},
	decidesIn:  []string{mlp},
	whyItWins:  "Without normalisation the activation must keep the variance of a deep MLP steady. selu pulls it back to 1, and its units cannot die.",
	whyItLoses: "selu normalises itself only in a plain stack of fully connected layers.",
}, {
	trait: Dying, title: "dying units",
	picks: []Pick{
		{"leaky_relu", "It keeps a gradient for negative inputs, so a unit can recover. Try a lower learning rate too.", papers.Maas2013},
		{"elu", "Its derivative fades for negative inputs, but is never 0, so a unit can recover.", papers.Clevert2016},
	},
	decidesIn: []string{mlp, cnn, cnnMobile}, suggestsIn: []string{cnnEfficient, encoder, decoder, discriminator},
	whyItWins:  "A dead unit never recovers, which costs more than a departure from the usual choice.",
	whyItLoses: "The usual choice here has no interval where its derivative is 0, so suspect the learning rate or the initialisation.",
}, {
	trait: Noisy, title: "noisy data",
	picks: []Pick{
		{"elu", "Its gradient changes gradually, where relu's switches, and it levels off for far negative inputs.", papers.Clevert2016},
		{"gelu", "It is smooth, so noise in an input moves the gradient only a little.", papers.Hendrycks2016},
	},
	decidesIn: []string{mlp}, suggestsIn: []string{cnn, cnnEfficient, encoder, decoder},
	whyItWins:  "relu and elu are both usual in an MLP, and noise favours the smoother one.",
	whyItLoses: architectureFirst,
}, {
	trait: SmallData, title: "a small data set",
	picks: []Pick{
		{"relu", "It has no parameters to overfit. Spend the effort on regularisation.", papers.Apicella2021},
		{"elu", "It has no learned parameters either.", papers.Apicella2021},
	},
	avoid:     []Pick{{"prelu", "Its learned slopes are extra parameters, which may overfit a small data set.", papers.Xu2015}},
	decidesIn: []string{mlp, cnn}, suggestsIn: []string{cnnEfficient},
	whyItWins:  "With few rows, the simplest choice is the safest.",
	whyItLoses: architectureFirst,
}, {
	trait: Normalised, title: "normalised layers",
	picks:     []Pick{{"relu", "Normalisation centres each layer's input, so the cheapest activation is usually enough.", papers.Ioffe2015}},
	decidesIn: []string{mlp, cnn}, suggestsIn: []string{cnnEfficient, encoder, decoder},
	whyItWins:  "Normalisation already centres the signal, so a costlier activation adds little.",
	whyItLoses: "The convention for this architecture already assumes normalisation.",
}}

var avoidDying = Pick{Reason: "Its derivative is exactly 0 for inputs far enough below 0, which is how units die.", Source: papers.Maas2013}
