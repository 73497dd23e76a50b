package rollout

import (
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/node"
	"github.com/fleetgen/fleetgen/render/internal/yamledit"
)

// field is a wave's key with its new value.
type field struct{ key, value string }

// editWave sets fields of one wave. It is false if that would change anything else.
func editWave(file []byte, name string, fields ...field) ([]byte, bool) {
	document, err := yamledit.Open(fleet.WavesFile, file)
	if err != nil {
		return nil, false
	}
	waves := fieldpath.Of("waves")
	index := slices.IndexFunc(document.At(waves).List(), func(wave *node.Node) bool { return wave.Get("name").Text() == name })
	for _, f := range fields {
		if index < 0 || document.Set(waves.Index(index).Key(f.key), &node.Node{Value: f.value}) != nil {
			return nil, false
		}
	}
	return document.Bytes(), true
}
