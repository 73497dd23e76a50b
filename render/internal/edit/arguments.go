package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/textfile"
)

// pathSyntax matches the path at the start of a text. A key in brackets may hold a dot or an equals sign.
var pathSyntax = regexp.MustCompile(`^[^.\[\]=]+(?:\.[^.\[\]=]+|\["(?:[^"\\]|\\.)*"\]|\[[^\]"]+\])*`)

// ReadArguments fills in Set, Unset and Rename from a command line. A flag may be
// followed by several arguments, as in "--unset a b".
func (o *Options) ReadArguments(arguments, unset, rename []string) error {
	if len(rename) > 0 {
		return o.readRenames(slices.Concat(rename, arguments))
	}
	var paths []fieldpath.Path
	for i, argument := range slices.Concat(unset, arguments) {
		spelt := pathSyntax.FindString(argument)
		text, hasValue := strings.CutPrefix(argument[len(spelt):], "=")
		at := fieldpath.Parse(spelt)
		switch {
		case spelt != "" && spelt == argument && len(unset) > 0:
			o.Unset = append(o.Unset, at)
		case spelt == "" || !hasValue || i < len(unset):
			shown, _, _ := strings.Cut(argument, "=") // the value may be a secret
			return fmt.Errorf("cannot read %q; write PATH=VALUE as in config.replicas=3, or --unset PATH", shown)
		case !textfile.IsText([]byte(argument)):
			return errors.New("a value is not UTF-8 text")
		default:
			o.Set = append(o.Set, Assignment{at, text})
		}
		if j := slices.IndexFunc(paths, at.Overlaps); j >= 0 {
			return fmt.Errorf("%s and %s change the same value", paths[j], at)
		}
		paths = append(paths, at)
	}
	return nil
}

func (o *Options) readRenames(arguments []string) error {
	for _, argument := range arguments {
		from := pathSyntax.FindString(argument)
		to, found := strings.CutPrefix(argument[len(from):], "=")
		if !found || from == "" || to == "" || to == from || pathSyntax.FindString(to) != to {
			return fmt.Errorf("--rename takes OLD=NEW with two different paths, not %q", argument)
		}
		o.Rename = append(o.Rename, Rename{fieldpath.Parse(from), fieldpath.Parse(to)})
	}
	return nil
}
