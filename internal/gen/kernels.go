package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ogive-go/ogive/internal/gen/amd64"
	"github.com/ogive-go/ogive/internal/gen/arm64"
	"github.com/ogive-go/ogive/internal/gen/decl"
	"github.com/ogive-go/ogive/internal/gen/portable"
	"github.com/ogive-go/ogive/internal/gen/vector"
)

const kernelDir = "internal/engine/kernel/"

// builds lists each kind of build with its instruction sets, in the order of package isa.
var builds = []struct {
	name, constraint string
	isas             []*vector.ISA
}{
	{"amd64", "!purego", []*vector.ISA{amd64.AVX2, amd64.AVX512}},
	{"arm64", "!purego", []*vector.ISA{arm64.NEON}},
	{"other", "purego || !(amd64 || arm64)", nil},
}

// kernelFiles returns a file for each family and instruction set, an index for each build, and the dispatchers.
func kernelFiles(set *kernelSet) map[string]string {
	families := map[string][]entry{}
	for _, t := range set.tables {
		families[t.family] = append(families[t.family], t.entries...)
	}

	files := map[string]string{}
	var lock sync.Mutex
	var pending sync.WaitGroup
	add := func(name string, text func() string) {
		pending.Go(func() {
			t := text()
			lock.Lock()
			defer lock.Unlock()
			files[kernelDir+name] = t
		})
	}
	for family, entries := range families {
		add(family+"_portable.go", func() string { return portableFile(family, entries) })
	}
	for _, b := range builds {
		constraint := "//go:build " + b.constraint + "\n\n"
		add("index_"+b.name+".go", func() string { return constraint + indexFile(set.tables, b.isas) })
		for _, isa := range b.isas {
			for family, entries := range families {
				name := fmt.Sprintf("%s_%s_%s.s", family, strings.ToLower(isa.Name), isa.Arch)
				add(name, func() string { return constraint + assemblyFile(isa, entries) })
			}
		}
	}
	add("dispatch.go", func() string { return dispatchFile(set) })
	pending.Wait()
	return files
}

func portableFile(family string, entries []entry) string {
	file := portable.File{Prefix: family}
	var functions strings.Builder
	for _, e := range entries {
		if e.targets == allTargets {
			functions.WriteString("\n" + file.Kernel("portable"+e.name, e.function))
		}
	}
	imports := ""
	if strings.Contains(functions.String(), "math.") {
		imports = "import \"math\"\n"
	}
	return "package kernel\n\n" + imports + functions.String() + file.Tables()
}

// declaration returns the name of e's assembly function for an instruction set, and its Go declaration.
func (e entry) declaration(isa *vector.ISA) (name, text string) {
	name = strings.ToLower(isa.Name) + e.name
	return name, fmt.Sprintf("func %s(%s)\n", name, e.function.Signature())
}

func assemblyFile(isa *vector.ISA, entries []entry) string {
	var pool vector.Pool
	var b strings.Builder
	b.WriteString("#include \"textflag.h\"\n")
	for _, e := range entries {
		if e.targets.include(isa) {
			name, declaration := e.declaration(isa)
			b.WriteString("\n// " + declaration + vector.Kernel(isa, &pool, name, e.function))
		}
	}
	return b.String() + "\n" + pool.String()
}

// indexFile declares the tables and the assembly functions. Each table is
// a variable of its own, so that a program links only those that it uses.
func indexFile(tables []table, isas []*vector.ISA) string {
	var b, declarations strings.Builder
	b.WriteString("package kernel\n\nimport \"github.com/ogive-go/ogive/internal/engine/isa\"\n")
	for _, t := range tables {
		b.WriteString("\n")
		if t.doc != "" {
			fmt.Fprintf(&b, "// %s %s.\n", t.name, t.doc)
		}
		if t.goType == "" {
			e := t.entries[0]
			fmt.Fprintf(&b, "var %s = [isa.Count]func(%s)%s\n", t.name, e.function.Signature(), e.functions(isas, &declarations))
			continue
		}
		fmt.Fprintf(&b, "var %s = %s{\n", t.name, t.goType)
		for _, e := range t.entries {
			if e.key != "" {
				b.WriteString(e.key + ": ")
			}
			if k, ok := e.function.(decl.Elementwise); ok { // a field of an Activation, whose type cannot be left out
				fmt.Fprintf(&b, "[...]ActivationFunc[%s, %s]", k.Format.GoType(), k.Format.Lane().GoType())
			}
			b.WriteString(e.functions(isas, &declarations) + ",\n")
		}
		b.WriteString("}\n")
	}
	return b.String() + "\n" + declarations.String()
}

// functions returns the list of e's functions by instruction set, and declares those that are in assembly.
func (e entry) functions(isas []*vector.ISA, declarations *strings.Builder) string {
	functions := slices.Repeat([]string{"nil"}, 1+len(isas))
	if e.targets == allTargets {
		functions[0] = "portable" + e.name
	}
	for i, isa := range isas {
		if e.targets.include(isa) {
			name, declaration := e.declaration(isa)
			functions[1+i] = name
			declarations.WriteString(declaration)
		}
	}
	return "{" + strings.Join(functions, ", ") + "}"
}
