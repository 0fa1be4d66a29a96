package guide

import (
	"slices"

	"github.com/ogive-go/ogive/internal/explain/papers"
)

// A setting is an initialisation or a dropout rate, with the conditions under
// which it applies. An empty condition always holds.
type setting struct {
	activation, trait string
	archs             []string
	pick              Pick
	flags             string // for ogive compare
}

// firstSetting returns the first setting whose conditions all hold.
func firstSetting(settings []setting, s Situation, activation string) setting {
	return settings[slices.IndexFunc(settings, func(c setting) bool {
		return (c.activation == "" || c.activation == activation) &&
			(c.trait == "" || s.has(c.trait)) &&
			(c.archs == nil || slices.Contains(c.archs, s.Arch))
	})]
}

var transformers = []string{encoder, decoder}

var initialisations = []setting{
	{activation: "selu", pick: Pick{"LeCun normal", "Variance 1/fan-in, on standardised inputs: self-normalisation depends on it.", papers.Klambauer2017}},
	{archs: transformers, trait: NoNorm, pick: Pick{"small normal", "No gain keeps gelu's variance steady, so start the residual branches near 0. GPT-2 scales their weights by 1/√N, for N residual layers.", papers.Radford2019}},
	{archs: transformers, pick: Pick{"normal, 0.02", "A standard deviation of 0.02, as in the first GPT. Layer normalisation keeps the variance steady.", papers.Radford2018}},
	{archs: []string{discriminator}, pick: Pick{"normal, 0.02", "A standard deviation of 0.02, as in DCGAN.", papers.Radford2016}},
	{archs: []string{rnn}, pick: Pick{"orthogonal", "For the recurrent weights, which then keep the state's norm. Use Glorot for the input weights.", papers.Saxe2013}},
	{archs: []string{cnnEfficient, cnnMobile}, trait: NoNorm, pick: Pick{"He normal", "Variance 2/fan-in. No gain keeps the variance of silu or hardswish steady, so check it with ogive depth.", papers.He2015}},
	{activation: "elu", pick: Pick{"He normal", "Variance 2/fan-in, as in the paper that introduced elu.", papers.Clevert2016}},
	{pick: Pick{"He normal", "Variance 2/fan-in makes up for the half of the signal that a rectifier removes.", papers.He2015}},
}

var dropouts = []setting{
	{activation: "selu", pick: Pick{"alpha dropout", "At 0.05 to 0.1, if it overfits. Plain dropout would undo the self-normalisation.", papers.Klambauer2017}},
	{archs: transformers, pick: Pick{"0.1", "On each sub-layer's output, before it joins the residual.", papers.Vaswani2017}, flags: "--dropout 0.1"},
	{archs: []string{rnn}, pick: Pick{"between layers", "Not on the recurrent connections, where it would erase the memory.", papers.Zaremba2014}},
	{archs: []string{discriminator}, pick: Pick{"none", "DCGAN relies on batch normalisation instead.", papers.Radford2016}},
	{archs: []string{cnnEfficient}, pick: Pick{"0.2", "Before the classifier only, and up to 0.5 in the largest models.", papers.Tan2019}},
	{archs: []string{cnnMobile}, pick: Pick{"light", "Before the classifier only: a small network has little capacity to spare.", papers.Howard2019}},
	{archs: []string{mlp, cnn}, trait: SmallData, pick: Pick{"0.2 to 0.5", "After each fully connected layer: a network soon memorises a small data set.", papers.Hinton2012}, flags: "--dropout 0.2"},
	{trait: Normalised, pick: Pick{"little or none", "Batch normalisation regularises too. Add dropout only if it overfits.", papers.Ioffe2015}},
	{pick: Pick{"none at first", "If it overfits, add up to 0.5 after the fully connected layers.", papers.Hinton2012}},
}
