package certificate

import (
	"net/url"
	"strings"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Vendor says who signs, and for which product.
type Vendor struct {
	Vendor  string `yaml:"vendor" json:"vendor"`
	Product string `yaml:"product" json:"product"`
	Version string `yaml:"version" json:"version"`
	URL     string `yaml:"url" json:"url"`
	Contact string `yaml:"contact" json:"contact"`
}

// ReadVendor reads a vendor file, which must have every key.
func ReadVendor(path string) (Vendor, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return Vendor{}, err
	}
	document, err := yamlfile.ParseOne(path, data)
	if err != nil {
		return Vendor{}, err
	}
	var v Vendor
	if err := document.Decode(&v); err != nil {
		return Vendor{}, err
	}
	for _, field := range []struct {
		key   string
		value *string
	}{{"vendor", &v.Vendor}, {"product", &v.Product}, {"version", &v.Version}, {"url", &v.URL}, {"contact", &v.Contact}} {
		if *field.value = strings.TrimSpace(*field.value); *field.value == "" {
			return Vendor{}, document.Errorf(yamlfile.Place{field.key}, "%s has no value; a vendor file needs vendor, product, version, url and contact", field.key)
		}
	}
	if address, err := url.Parse(v.URL); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return Vendor{}, document.Errorf(yamlfile.Place{"url"}, "url must be a web address such as https://example.com, not %q", v.URL)
	}
	return v, nil
}
