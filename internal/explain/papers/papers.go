// Package papers holds the publications that the commands cite.
package papers

import "fmt"

// A Paper is a publication to cite.
type Paper struct {
	Authors string `json:"authors"`
	Year    int    `json:"year"`
	Title   string `json:"title"`
	Where   string `json:"where"`
}

// Short returns the authors and the year.
func (p *Paper) Short() string { return fmt.Sprintf("%s %d", p.Authors, p.Year) }

func (p *Paper) String() string { return fmt.Sprintf("%s, %s. %s", p.Short(), p.Title, p.Where) }

// The papers, by first author.
var (
	Apicella2021     = &Paper{"Apicella et al.", 2021, "A survey on modern trainable activation functions", "arXiv:2005.00817"}
	Barron2017       = &Paper{"Barron", 2017, "Continuously differentiable exponential linear units", "arXiv:1704.07483"}
	Barron2021       = &Paper{"Barron", 2021, "Squareplus: a softplus-like algebraic rectifier", "arXiv:2112.11687"}
	Bergstra2009     = &Paper{"Bergstra et al.", 2009, "Quadratic polynomials learn better image features", "Technical report"}
	Bridle1990       = &Paper{"Bridle", 1990, "Probabilistic interpretation of feedforward classification network outputs", "Neurocomputing"}
	Clevert2016      = &Paper{"Clevert et al.", 2016, "Fast and accurate deep network learning by exponential linear units (ELUs)", "arXiv:1511.07289"}
	Collobert2004    = &Paper{"Collobert", 2004, "Large scale machine learning", "PhD thesis"}
	Dauphin2017      = &Paper{"Dauphin et al.", 2017, "Language modeling with gated convolutional networks", "arXiv:1612.08083"}
	Devlin2019       = &Paper{"Devlin et al.", 2019, "BERT: pre-training of deep bidirectional transformers for language understanding", "arXiv:1810.04805"}
	Donoho1994       = &Paper{"Donoho and Johnstone", 1994, "Ideal spatial adaptation by wavelet shrinkage", "Biometrika 81(3)"}
	Dugas2000        = &Paper{"Dugas et al.", 2000, "Incorporating second-order functional knowledge for better option pricing", "NeurIPS"}
	Elfwing2017      = &Paper{"Elfwing et al.", 2017, "Sigmoid-weighted linear units for neural network function approximation in reinforcement learning", "arXiv:1702.03118"}
	Glorot2010       = &Paper{"Glorot and Bengio", 2010, "Understanding the difficulty of training deep feedforward neural networks", "AISTATS"}
	Goodfellow2016   = &Paper{"Goodfellow et al.", 2016, "Deep Learning, chapter 6", "MIT Press"}
	He2015           = &Paper{"He et al.", 2015, "Delving deep into rectifiers", "arXiv:1502.01852"}
	Hendrycks2016    = &Paper{"Hendrycks and Gimpel", 2016, "Gaussian error linear units (GELUs)", "arXiv:1606.08415"}
	Hinton2012       = &Paper{"Hinton et al.", 2012, "Improving neural networks by preventing co-adaptation of feature detectors", "arXiv:1207.0580"}
	Hochreiter1997   = &Paper{"Hochreiter and Schmidhuber", 1997, "Long short-term memory", "Neural Computation 9(8)"}
	Howard2019       = &Paper{"Howard et al.", 2019, "Searching for MobileNetV3", "arXiv:1905.02244"}
	Huang2024        = &Paper{"Huang and Schlag", 2024, "Deriving activation functions using integration", "arXiv:2411.13010"}
	Ioffe2015        = &Paper{"Ioffe and Szegedy", 2015, "Batch normalization", "arXiv:1502.03167"}
	Klambauer2017    = &Paper{"Klambauer et al.", 2017, "Self-normalizing neural networks", "arXiv:1706.02515"}
	Konda2015        = &Paper{"Konda et al.", 2015, "Zero-bias autoencoders and the benefits of co-adapting features", "arXiv:1402.3337"}
	Krizhevsky2010   = &Paper{"Krizhevsky", 2010, "Convolutional deep belief networks on CIFAR-10", "Manuscript"}
	LeCun1998        = &Paper{"LeCun et al.", 1998, "Efficient BackProp", "Neural Networks: Tricks of the Trade"}
	Liu2022          = &Paper{"Liu et al.", 2022, "A ConvNet for the 2020s", "arXiv:2201.03545"}
	Ma2022           = &Paper{"Ma et al.", 2022, "Mega: moving average equipped gated attention", "arXiv:2209.10655"}
	Maas2013         = &Paper{"Maas et al.", 2013, "Rectifier nonlinearities improve neural network acoustic models", "ICML workshop"}
	Misra2019        = &Paper{"Misra", 2019, "Mish: a self regularized non-monotonic activation function", "arXiv:1908.08681"}
	Nair2010         = &Paper{"Nair and Hinton", 2010, "Rectified linear units improve restricted Boltzmann machines", "ICML"}
	Radford2016      = &Paper{"Radford et al.", 2016, "Unsupervised representation learning with deep convolutional generative adversarial networks", "arXiv:1511.06434"}
	Radford2018      = &Paper{"Radford et al.", 2018, "Improving language understanding by generative pre-training", "OpenAI report"}
	Radford2019      = &Paper{"Radford et al.", 2019, "Language models are unsupervised multitask learners", "OpenAI report"}
	Ramachandran2017 = &Paper{"Ramachandran et al.", 2017, "Searching for activation functions", "arXiv:1710.05941"}
	Rumelhart1986    = &Paper{"Rumelhart et al.", 1986, "Learning representations by back-propagating errors", "Nature 323"}
	Sandler2018      = &Paper{"Sandler et al.", 2018, "MobileNetV2: inverted residuals and linear bottlenecks", "arXiv:1801.04381"}
	Saxe2013         = &Paper{"Saxe et al.", 2013, "Exact solutions to the nonlinear dynamics of learning in deep linear neural networks", "arXiv:1312.6120"}
	Shazeer2020      = &Paper{"Shazeer", 2020, "GLU variants improve Transformer", "arXiv:2002.05202"}
	So2021           = &Paper{"So et al.", 2021, "Primer: searching for efficient Transformers for language modeling", "arXiv:2109.08668"}
	Tan2019          = &Paper{"Tan and Le", 2019, "EfficientNet: rethinking model scaling for convolutional neural networks", "arXiv:1905.11946"}
	Vaswani2017      = &Paper{"Vaswani et al.", 2017, "Attention is all you need", "arXiv:1706.03762"}
	Xu2015           = &Paper{"Xu et al.", 2015, "Empirical evaluation of rectified activations in convolutional network", "arXiv:1505.00853"}
	Yu2022           = &Paper{"Yu et al.", 2022, "MetaFormer baselines for vision", "arXiv:2210.13452"}
	Zaremba2014      = &Paper{"Zaremba et al.", 2014, "Recurrent neural network regularization", "arXiv:1409.2329"}
	Ziyin2020        = &Paper{"Ziyin et al.", 2020, "Neural networks fail to learn periodic functions and how to fix it", "arXiv:2006.08195"}
)
