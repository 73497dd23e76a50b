package fleet

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// sharedDigest covers what a tenant on any release takes from today's schema.
func (f *Fleet) sharedDigest(tree *Tree) (digest [sha256.Size]byte) {
	if f.HasPolicy { // a policy can refer to anything in the tree
		return tree.digest
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{f.Name, f.Branch, f.Rules, f.Teams, f.Renames, f.ArgoCD, f.Flux}) //nolint:errchkjson // plain data
	for _, file := range crdFiles(tree) {
		_, _ = fmt.Fprintf(hash, "%q %x\n", file, sha256.Sum256(tree.Files[file].Data))
	}
	hash.Sum(digest[:0])
	return digest
}

// Digest covers every input of the tenant's plan, the positions in it included.
// It is false for a tenant that could not be read in full.
func (t *Tenant) Digest() (digest [sha256.Size]byte, ok bool) {
	if len(t.Findings) > 0 || t.Retired {
		return digest, false
	}
	tree, findings := t.Runs.Tree()
	if findings != nil {
		return digest, false
	}
	input := fmt.Appendf(nil, "%q %q %q\n", t.Name, t.Release, t.kubeVersion)
	input = append(append(input, t.fleet.digest[:]...), tree.digest[:]...)
	for _, image := range t.Runs.images {
		input = fmt.Appendf(input, "image %q %q %q\n", image.Name, image.Ref, image.Pos)
	}
	for _, l := range t.layers {
		input = append(fmt.Appendf(input, "layer %q ", l.file), l.digest[:]...)
	}
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		file := t.files[name]
		input = append(fmt.Appendf(input, "file %q %q ", name, file.path), file.digest[:]...)
	}
	for _, file := range t.SecretFiles {
		input = append(fmt.Appendf(input, "secret %q ", file.Path), file.digest[:]...)
	}
	return sha256.Sum256(t.appendFactsDigest(input)), true
}
