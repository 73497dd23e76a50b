package compile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/transform"
)

// Encrypted Secrets join the other objects before the patches, so that a patch which
// would change one is noticed. After the patches they replace the rendered Secrets.

// IsEncrypted reports whether the file holds a Secret that SOPS has encrypted.
func (f File) IsEncrypted() bool {
	if f.ID.Kind != "Secret" {
		return false
	}
	o, err := manifest.ParseFile(f.Data, f.Path)
	return err == nil && o.IsEncrypted()
}

// addEncrypted is the step of the pipeline that reads the files under "secrets".
func (r *rendering) addEncrypted() ([]manifest.Object, diag.List) {
	t := r.tenant
	var findings diag.List
	for _, file := range t.SecretFiles {
		o, problems := manifest.ParseEncrypted([]byte(file.Text), file.Path)
		if problems == nil {
			problems = r.checkPlace(o)
		}
		if problems == nil {
			r.encrypted = append(r.encrypted, o.InNamespace(t.Namespace))
		}
		for _, d := range problems {
			d.Pos = newSourceLines(file.Text).pinpoint(d, nil)
			findings = append(findings, d)
		}
	}
	if slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return d.Code.Fixed() }) { // the file that was refused may be the cure
		r.findings = slices.DeleteFunc(r.findings, func(d diag.Diagnostic) bool {
			return d.Code == diag.UnstableOutput && (d.Kind == "Secret" || manifest.IsChecksumField(d.Field))
		})
	}
	return append(r.objects, r.encrypted...), findings
}

// checkPlace requires that a Secret is in the tenant's namespace, and has a name of its own there.
func (r *rendering) checkPlace(o manifest.Object) diag.List {
	name, namespace := fieldpath.Of("metadata", "name"), fieldpath.Of("metadata", "namespace")
	switch earlier := slices.IndexFunc(r.encrypted, func(other manifest.Object) bool { return other.Name() == o.Name() }); {
	case earlier >= 0:
		return diag.List{o.Diagnose(diag.Collision, name, "%s is in two encrypted files", o.ID()).
			WithNoteAt(diag.Pos{File: r.encrypted[earlier].Origin.File}, "the other is").WithHint("remove one, or narrow the patterns under secrets")}
	case o.Namespace() == "" && r.tenant.DeployedBy(fleet.ByFlux):
		return diag.List{o.Diagnose(diag.Input, namespace, "%s has no namespace, which Flux needs, and fleetgen cannot add one to an encrypted file", o.ID()).
			WithHint("add the tenant's with: sops edit FILE")}
	case o.Namespace() != "" && o.Namespace() != r.tenant.Namespace:
		return diag.List{o.Diagnose(diag.Input, namespace, "%s is in namespace %s, not in the tenant's, and fleetgen cannot change an encrypted file", o.ID(), o.Namespace()).
			WithHint("give each namespace a file of its own, or change it with: sops edit FILE")}
	}
	return nil
}

// placeEncrypted is the step that puts each encrypted Secret where rendered ones of its name are.
func (r *rendering) placeEncrypted() (objects []manifest.Object, findings diag.List) {
	objects = r.objects
	for _, secret := range r.encrypted {
		findings = append(findings, r.refuseEdit(secret)...)
		var replaced []manifest.Object
		objects = slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
			isRendered := o.ID() == secret.ID() && !o.First().IsEncrypted()
			if isRendered {
				replaced = append(replaced, o)
			}
			return isRendered || o.First().Encryption == secret.Encryption
		})
		for _, rendered := range replaced {
			findings = append(findings, checkReplacement(secret, rendered)...)
		}
		placed, warnings := hooksOf(r.tenant).PlaceEncrypted(secret, replaced, objects)
		objects, findings = append(objects, placed...), append(findings, warnings...)
	}
	return r.dropRandomness(objects), findings
}

// refuseEdit reports the patch that changes or deletes an encrypted Secret. With a
// waiver, the patch skips that Secret.
func (r *rendering) refuseEdit(secret manifest.Object) diag.List {
	at := slices.IndexFunc(r.objects, func(o manifest.Object) bool { return o.First().Encryption == secret.Encryption })
	if at < 0 {
		if slices.ContainsFunc(r.gathered, func(o manifest.Object) bool { return o.ID() == secret.ID() && !o.IsEncrypted() }) {
			return nil // the patch is meant for the rendered Secret
		}
		return diag.List{secret.Diagnose(diag.PatchUnmatched, nil, "a patch deletes %s, which the tenant lists under secrets", secret.ID()).
			WithHint("remove the patch, or take the file out of secrets")}
	}
	for o := r.objects[at]; o.Before != nil; o = *o.Before {
		if !reflect.DeepEqual(o.Data, o.Before.Data) {
			d := diag.New(diag.PatchUnmatched, o.Origin, "the patch cannot change %s, because SOPS has encrypted it", secret.ID())
			d.Kind, d.Name = secret.Kind(), secret.Name()
			return diag.List{d.WithNoteAt(diag.Pos{File: secret.Origin.File}, "the Secret is in").
				WithHint("make the change with \"sops edit\", or narrow the patch's target; to have patches skip the Secret, waive this check for it")}
		}
	}
	return nil
}

func checkReplacement(secret, rendered manifest.Object) (findings diag.List) {
	keys := secret.SecretKeys()
	if missing := slices.DeleteFunc(rendered.SecretKeys(), func(key string) bool { return slices.Contains(keys, key) }); len(missing) > 0 {
		findings = append(findings, secret.Diagnose(diag.Input, nil, "the encrypted %s lacks keys of the Secret that it replaces: %s", secret.ID(), strings.Join(missing, ", ")).
			WithNoteAt(rendered.OriginOf(nil), "that one comes from").WithHint("add them with: sops edit FILE"))
	}
	typeOf := func(o manifest.Object) string { return cmp.Or(manifest.String(o.Data, "type"), "Opaque") }
	if typeOf(secret) != typeOf(rendered) && !secret.Encryption.HidesType {
		findings = append(findings, secret.Diagnose(diag.Chart, nil, "the encrypted %s has the type %s, but the Secret that it replaces has %s", secret.ID(), typeOf(secret), typeOf(rendered)).
			WithNoteAt(rendered.OriginOf(nil), "that one comes from").WithHint("a live Secret cannot change its type; set it with: sops edit FILE"))
	}
	return findings
}

// dropRandomness removes the findings about random values in replaced Secrets. A chart
// often puts a checksum of such a Secret on its pods. If nothing else is random, that
// checksum follows the ciphertext instead.
func (r *rendering) dropRandomness(objects []manifest.Object) []manifest.Object {
	isUnstable := func(d diag.Diagnostic) bool { return d.Code == diag.UnstableOutput }
	contents := map[string][]byte{}
	r.findings = slices.DeleteFunc(r.findings, func(d diag.Diagnostic) bool {
		isNamed := func(o manifest.Object) bool { return o.Kind() == d.Kind && o.Name() == d.Name }
		// One of that name may still be rendered in another namespace.
		if !isUnstable(d) || slices.ContainsFunc(objects, func(o manifest.Object) bool { return isNamed(o) && !o.IsEncrypted() }) {
			return false
		}
		at := slices.IndexFunc(r.encrypted, isNamed)
		if at >= 0 {
			contents[d.Name] = transform.EncryptedContent(r.encrypted[at])
		}
		return at >= 0
	})
	if len(contents) == 0 || slices.ContainsFunc(r.findings, func(d diag.Diagnostic) bool { return isUnstable(d) && !manifest.IsChecksumField(d.Field) }) {
		return objects
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		hash.Write(contents[name])
	}
	r.findings = slices.DeleteFunc(r.findings, func(d diag.Diagnostic) bool {
		for i, o := range objects {
			if isUnstable(d) && o.Kind() == d.Kind && o.Name() == d.Name && d.Field.Lookup(o.Data) != nil {
				objects[i] = o.With(hex.EncodeToString(hash.Sum(nil)), d.Field.Keys()...)
			}
		}
		return isUnstable(d) && d.Name != ""
	})
	return objects
}

// requireRightsToEncrypted keeps an encrypted Secret out of _cluster/, where nothing decrypts it.
func (r *rendering) requireRightsToEncrypted() (findings diag.List) {
	for _, o := range r.admin {
		if o.IsEncrypted() {
			findings = append(findings, o.Diagnose(diag.Input, nil, "the deployer may not create %s, and nothing would decrypt it in _cluster/", o.ID()).
				WithHint("have the cluster's administrator create the Secret, and list it under external instead of secrets"))
		}
	}
	return findings
}
