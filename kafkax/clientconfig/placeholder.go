package clientconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
)

// placeholder matches ${provider:key} and ${provider:path:key}.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{([^}:]*):(?:([^}]*?):)?([^}]*)\}`)
})

// usualProviders work without config.providers, which Java would need.
var usualProviders = map[string]string{"env": "EnvVarConfigProvider", "file": "FileConfigProvider"}

// expand fills in a value's placeholders. One whose provider is neither
// declared nor usual is plain text, such as a part of a password.
func (s settings) expand(value string) (string, error) {
	var errs []error
	expanded := placeholder().ReplaceAllStringFunc(value, func(text string) string {
		match := placeholder().FindStringSubmatch(text)
		class := s.providerClass(match[1])
		if class == "" {
			return text
		}
		provided, err := provide(class, match[2], match[3])
		if err != nil {
			errs = append(errs, fmt.Errorf("config provider %s: %w", match[1], err))
		}
		return provided
	})
	return trim(expanded), errors.Join(errs...)
}

func (s settings) providerClass(name string) string {
	if class := s["config.providers."+name+".class"]; class != "" && slices.Contains(list(s["config.providers"]), name) {
		return simpleName(class)
	}
	return usualProviders[name]
}

func provide(class, path, key string) (string, error) {
	switch class {
	case "EnvVarConfigProvider":
		value, ok := os.LookupEnv(key)
		if !ok {
			return "", fmt.Errorf("the environment variable %s is not set", key)
		}
		return value, nil
	case "FileConfigProvider":
		if path == "" {
			return "", errors.New("a placeholder is written as ${file:PATH:KEY}")
		}
		values, err := readProperties(path, unicode.UTF8)
		value, ok := values[key]
		if err == nil && !ok {
			err = fmt.Errorf("%s has no key %s", path, key)
		}
		return value, err
	case "DirectoryConfigProvider":
		content, err := readFile(filepath.Join(path, key))
		return string(content), err
	}
	return "", errors.New("its class is Java code that fkinspect cannot run; " +
		"it can stand in for EnvVarConfigProvider, FileConfigProvider, DirectoryConfigProvider")
}
