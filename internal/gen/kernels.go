package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ogive-go/ogive/internal/gen/amd64"
	"github.com/ogive-go/ogive/internal/gen/arm64"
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

// kernelFiles returns a file for each family and instruction set, and an index for each build.
func kernelFiles(set *kernelSet) map[string]string {
	families := map[string][]variable{}
	for _, v := range set.variables {
		families[v.family] = append(families[v.family], v)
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
	for family, variables := range families {
		add(family+"_portable.go", func() string { return portableFile(family, variables) })
	}
	for _, b := range builds {
		constraint := "//go:build " + b.constraint + "\n\n"
		add("index_"+b.name+".go", func() string { return constraint + indexFile(set.variables, b.isas) })
		for _, isa := range b.isas {
			for family, variables := range families {
				name := fmt.Sprintf("%s_%s_%s.s", family, strings.ToLower(isa.Name), isa.Arch)
				add(name, func() string { return constraint + assemblyFile(isa, variables) })
			}
		}
	}
	pending.Wait()
	return files
}

func portableFile(family string, variables []variable) string {
	file := portable.File{Prefix: family}
	var functions strings.Builder
	for _, v := range variables {
		for _, f := range v.forms {
			if f.reach == everywhere {
				functions.WriteString("\n" + file.Kernel(v.function(f, "Portable"), f.kernel))
			}
		}
	}
	imports := ""
	if strings.Contains(functions.String(), "math.") {
		imports = "import \"math\"\n"
	}
	return "package kernel\n\n" + imports + functions.String() + file.Tables()
}

func assemblyFile(isa *vector.ISA, variables []variable) string {
	var pool vector.Pool
	var b strings.Builder
	b.WriteString("#include \"textflag.h\"\n")
	for _, v := range variables {
		for _, f := range v.forms {
			if !f.reach.includes(isa) {
				continue
			}
			name := v.function(f, isa.Name)
			fmt.Fprintf(&b, "\n// func %s(%s)\n%s", name, f.kernel.Signature(), vector.Kernel(isa, &pool, name, f.kernel))
		}
	}
	return b.String() + "\n" + pool.String()
}

// indexFile declares the variables and the assembly functions. Each variable
// stands alone, so that a program links only those that it uses.
func indexFile(variables []variable, isas []*vector.ISA) string {
	var b, declarations strings.Builder
	b.WriteString("package kernel\n")
	for _, v := range variables {
		fmt.Fprintf(&b, "\n// %s %s.\nvar %s = %s{\n%s", v.name, v.doc, v.name, v.goType, v.fields)
		for rest := v.forms; len(rest) > 0; {
			first := rest[0]
			var lists []string
			for ; len(rest) > 0 && rest[0].field == first.field; rest = rest[1:] {
				lists = append(lists, v.functionList(rest[0], isas, &declarations))
			}
			if len(lists) == 1 {
				fmt.Fprintf(&b, "%s: [...]%s%s,\n", first.field, first.kernel.GoType(), lists[0])
			} else {
				fmt.Fprintf(&b, "%s: [...][%d]%s{\n%s,\n},\n", first.field, 1+len(isas), first.kernel.GoType(), strings.Join(lists, ",\n"))
			}
		}
		b.WriteString("}\n")
	}
	return b.String() + "\n" + declarations.String()
}

// functionList returns f's function for each instruction set, and declares those in assembly.
func (v variable) functionList(f form, isas []*vector.ISA, declarations *strings.Builder) string {
	functions := slices.Repeat([]string{"nil"}, 1+len(isas))
	if f.reach == everywhere {
		functions[0] = v.function(f, "Portable")
	}
	for i, isa := range isas {
		if f.reach.includes(isa) {
			functions[1+i] = v.function(f, isa.Name)
			fmt.Fprintf(declarations, "func %s(%s)\n", functions[1+i], f.kernel.Signature())
		}
	}
	return "{" + strings.Join(functions, ", ") + "}"
}
