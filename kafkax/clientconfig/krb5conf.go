package clientconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
)

// neededDefaults are the [libdefaults] that a short-lived client needs. The
// library refuses some values of the rest, among them one that Red Hat ships.
var neededDefaults = []string{
	"default_realm", "dns_lookup_kdc", "udp_preference_limit", "clockskew",
	"allow_weak_crypto", "default_tgs_enctypes", "default_tkt_enctypes", "permitted_enctypes",
}

// krb5Files gathers a krb5.conf and the files that it includes, which the library would not read.
type krb5Files struct {
	seen     map[string]bool
	sections map[string][]string
}

func readKrb5Conf(file string) (*config.Config, error) {
	files := krb5Files{seen: map[string]bool{}, sections: map[string][]string{}}
	if err := files.read(file); err != nil {
		return nil, err
	}
	// Java and MIT Kerberos ask DNS for the KDCs that are not listed.
	lines := []string{"[libdefaults]", "dns_lookup_kdc = true"}
	for _, line := range slices.Backward(files.sections["[libdefaults]"]) { // for them the first value wins
		if name, _, _ := strings.Cut(line, "="); slices.Contains(neededDefaults, trim(name)) {
			lines = append(lines, strings.ReplaceAll(line, ",", " "))
		}
	}
	for _, section := range []string{"[realms]", "[domain_realm]"} {
		lines = append(append(lines, section), files.sections[section]...)
	}
	conf, err := config.NewFromString(strings.Join(lines, "\n"))
	if _, obsolete := errors.AsType[config.UnsupportedDirective](err); err != nil && !obsolete {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return conf, nil
}

func (k krb5Files) read(file string) error {
	if k.seen[file] {
		return nil
	}
	k.seen[file] = true
	content, err := readFile(file)
	section := ""
	for line := range strings.Lines(string(content)) {
		line = trim(line)
		switch directive, path, _ := strings.Cut(line, " "); {
		case directive == "include":
			err = errors.Join(err, k.read(trim(path)))
		case directive == "includedir":
			err = errors.Join(err, k.readDir(trim(path)))
		case strings.HasPrefix(line, "["):
			section = line
		default:
			k.sections[section] = append(k.sections[section], line)
		}
	}
	return err
}

func (k krb5Files) readDir(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		// Other names are those of backups.
		if extension := filepath.Ext(entry.Name()); !entry.IsDir() && (extension == "" || extension == ".conf") {
			err = errors.Join(err, k.read(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
