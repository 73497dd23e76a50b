package fleet

import (
	"crypto/sha256"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

const tenantPlaceholder = "{tenant}"

// SecretFile is a file that a pattern under a layer's "secrets" matches.
type SecretFile struct {
	Path, Text string
	// Pos is where the pattern is.
	Pos    diag.Pos
	digest [sha256.Size]byte
}

// readSecretFiles sets SecretFiles. It does not parse them, as the tenant may be in the cache.
func (t *Tenant) readSecretFiles(s Stack) (findings diag.List) {
	for _, entry := range s.Accumulated("secrets") {
		names, problems := t.matchSecrets(entry)
		findings = append(findings, problems...)
		for _, name := range names {
			file := t.fleet.textFile(name)
			if refusal := t.fleet.checkTeamSecret(entry.Pos, file.path); t.fleet.isError(t.Name, refusal) {
				findings = append(findings, refusal...)
				continue
			}
			if file.err != nil {
				d := unreadable(name, file.err).WithHint("a pattern under secrets is relative to its layer, and matches files, as in _files/{tenant}/*.yaml")
				d.Pos = entry.Pos
				findings = append(findings, d)
			}
			for _, d := range file.findings {
				d.HideLine = true
				findings = append(findings, d)
			}
			if !slices.ContainsFunc(t.SecretFiles, func(earlier SecretFile) bool { return earlier.Path == name }) {
				t.SecretFiles = append(t.SecretFiles, SecretFile{name, file.text, entry.Pos, file.digest})
			}
		}
	}
	if len(t.SecretFiles) > 0 {
		findings = append(findings, t.checkDecryption(t.SecretFiles[0].Pos)...)
	}
	return findings
}

func (t *Tenant) matchSecrets(entry *node.Node) ([]string, diag.List) {
	refuse := func(hint, format string) ([]string, diag.List) {
		return nil, diag.List{diag.New(diag.Input, entry.Pos, format, entry.Text()).WithHint("%s", hint)}
	}
	pattern := path.Clean(strings.ReplaceAll(entry.Text(), `\`, "/"))
	own := strings.ReplaceAll(pattern, tenantPlaceholder, t.Name)
	switch _, err := path.Match(own, ""); {
	case path.IsAbs(pattern) || !t.fleet.holds(referredPath(entry)):
		return refuse("give a path relative to this layer, such as _files/{tenant}/*.yaml", "%q is outside the fleet")
	case err != nil || strings.Contains(own, "**") || strings.ContainsAny(own, "{}"):
		return refuse("use *, ? and closed [classes], which each stay in one folder, and {tenant} for the tenant's name", "%q is not a valid pattern")
	}
	folder := path.Dir(entry.Pos.File)
	names := t.fleet.glob(folder, own)
	// A pattern that tenants share may have files for only some of them.
	if len(names) == 0 && (entry.Pos.File == t.File || own == pattern || !t.fleet.matchesForSomeTenant(folder, pattern)) {
		return refuse("a pattern under secrets is relative to its layer", "%q matches no file")
	}
	return names, nil
}

func (f *Fleet) matchesForSomeTenant(folder, pattern string) bool {
	return f.matchedPatterns.Get([2]string{folder, pattern}, func() bool {
		return slices.ContainsFunc(f.glob(folder, strings.ReplaceAll(pattern, tenantPlaceholder, "*")), func(name string) bool {
			_, _, err := f.resolve(name)
			return err == nil
		})
	})
}

// glob returns the paths that a pattern matches from a folder, in order. It follows
// links only inside the fleet. A wildcard skips what is ignored in tenants/, such as
// .sops.yaml. A last name with no wildcard is returned even if there is no such file.
func (f *Fleet) glob(folder, pattern string) []string {
	paths := []string{folder}
	for part := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, parent := range paths {
			if !strings.ContainsAny(part, "*?[") {
				next = append(next, path.Join(parent, part))
				continue
			}
			actual, _, err := f.resolve(parent)
			if err != nil {
				continue
			}
			children, _ := fs.ReadDir(f.fsys, actual) // a file has none
			for _, child := range children {
				isWanted := child.IsDir() || strings.HasSuffix(pattern, part) || !child.Type().IsRegular()
				if isWanted && diag.Glob(part, child.Name()) && !IsIgnored(child.Name()) {
					next = append(next, path.Join(parent, child.Name()))
				}
			}
		}
		paths = next
	}
	return paths
}

// checkDecryption requires that each of the tenant's deployers can decrypt.
func (t *Tenant) checkDecryption(pos diag.Pos) diag.List {
	switch flux := t.fleet.Flux; {
	case t.DeployedBy(ByArgoCD):
		return diag.List{diag.New(diag.Input, pos, "Argo CD cannot decrypt a Secret that SOPS has encrypted").
			WithHint("set the tenant's deployer to flux, helm or kubectl; or render an ExternalSecret or a SealedSecret; or create the Secret in the cluster, and list it under external")}
	case t.DeployedBy(ByFlux) && flux != nil && flux.DecryptionSecret == "":
		return diag.List{diag.New(diag.Input, pos, "Flux has no key for the Secrets that SOPS has encrypted").
			WithHint("put the key into a Secret in each tenant's namespace, and name that in fleet.sync.flux.decryptionSecret")}
	}
	return nil
}

// checkTeamSecret is stricter than the rule for other files. The deployer would decrypt
// another customer's Secret into the team's namespace, where the team can read it.
func (f *Fleet) checkTeamSecret(pos diag.Pos, file string) diag.List {
	team := f.teamOf(pos.File)
	if team == nil || file == "" {
		return nil
	}
	if folder, _, _ := f.resolve(team.Dir); strings.HasPrefix(file, folder+"/") {
		return nil
	}
	return diag.List{team.refuse(pos, "deploy the Secret in %s", file).WithHint("a team's secrets are in its own folder; have others listed in a layer outside it")}
}

// refuseEncryptedLayer keeps SOPS's own section, and each ciphertext, from being a finding of its own.
func refuseEncryptedLayer(root *node.Node, file string) diag.List {
	if !manifest.HasCiphertext(root.Get("sops", "mac").Text()) {
		return nil
	}
	d := diag.New(diag.Input, diag.Pos{File: file}, "SOPS has encrypted this file, and fleetgen cannot decrypt a layer")
	if root.Get("kind") != nil {
		return diag.List{d.WithHint("each file here is a layer; move the Secret into a _files/ folder, and list it under secrets in the tenant's file")}
	}
	return diag.List{d.WithHint("keep settings in clear; put the secret values into a Secret in a _files/ folder, encrypt that, and list it under secrets")}
}
