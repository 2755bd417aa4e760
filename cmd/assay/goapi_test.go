package main

import (
	"cmp"
	"go/types"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/assay-eval/assay"

var internalName = regexp.MustCompile(module + `/internal/[\w.]+`)

func TestGoAPI(t *testing.T) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: root}, "./...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatal("the packages do not load:", err)
	}
	g := goSurface{surface{}, map[string]string{}}
	var public []types.Object
	for _, p := range all {
		for _, name := range p.Types.Scope().Names() {
			o := p.Types.Scope().Lookup(name)
			if o.Exported() && p.Name != "main" && !internal(o.Pkg()) && name != "Version" {
				public = append(public, o)
				alias, ok := o.Type().(*types.Alias)
				if ok && alias.Obj() == o {
					g.aliases[alias.Rhs().String()] = p.Name + "." + name
				}
			}
		}
	}
	g.add("assay.Version const")
	for _, o := range public {
		switch name := o.Pkg().Name() + "." + o.Name(); o := o.(type) {
		case *types.TypeName:
			g.addType(name, o.Type())
		case *types.Const:
			g.add("%s const %s = %s", name, g.spell(o.Type()), o.Val())
		default:
			g.add("%s %s", name, g.spell(o.Type()))
		}
	}
	for _, line := range slices.Collect(maps.Keys(g.surface)) {
		g.surface[strings.ReplaceAll(line, "~", "")] = true // A constraint ~T takes all that T does.
	}
	g.hold(t, "go.txt")
}

func internal(p *types.Package) bool { return strings.Contains(p.Path(), "/internal/") }

type goSurface struct {
	surface
	aliases map[string]string // the public names of internal types
}

func (g goSurface) addType(name string, t types.Type) {
	// A member that needs an internal type is of no use outside the module.
	member := func(kind string, o types.Object, suffix string) {
		text := g.spell(o.Type())
		if o.Exported() && !strings.Contains(text, module) {
			g.add("%s.%s %s %s%s", name, o.Name(), kind, text, suffix)
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		g.add("%s type struct", name)
		for i := range u.NumFields() {
			key, _, _ := strings.Cut(reflect.StructTag(u.Tag(i)).Get("json"), ",")
			member("field", u.Field(i), strings.TrimSuffix(" json:"+key, " json:"))
		}
	case *types.Interface:
		// One line if users implement it, since a further method would break them.
		var methods []string
		for m := range u.Methods() {
			text := g.spell(m.Type())
			methods = append(methods, m.Name()+" "+text)
			if !m.Exported() || strings.Contains(text, module) {
				g.add("%s type interface, closed", name)
				return
			}
		}
		g.add("%s type interface { %s }", name, strings.Join(methods, "; "))
	default:
		g.add("%s type %s", name, g.spell(u))
	}
	values := types.NewMethodSet(t)
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		member(map[bool]string{true: "method", false: "pointer method"}[values.Lookup(m.Obj().Pkg(), m.Obj().Name()) != nil], m.Obj(), "")
	}
}

// spell writes a type as its users would, without the names of parameters.
func (g goSurface) spell(t types.Type) string {
	if sig, ok := t.(*types.Signature); ok {
		var generic string
		for p := range sig.TypeParams().TypeParams() {
			generic += "[" + p.String() + " " + g.spell(p.Constraint()) + "]"
		}
		list := func(vars *types.Tuple) string {
			var texts []string
			for v := range vars.Variables() {
				texts = append(texts, g.spell(v.Type()))
			}
			return "(" + strings.Join(texts, ", ") + ")"
		}
		return "func" + generic + list(sig.Params()) + map[bool]string{true: "..."}[sig.Variadic()] + strings.TrimSuffix(" "+list(sig.Results()), " ()")
	}
	text := types.TypeString(t, func(p *types.Package) string {
		if internal(p) {
			return p.Path()
		}
		return p.Name()
	})
	return internalName.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(g.aliases[name], name) })
}
