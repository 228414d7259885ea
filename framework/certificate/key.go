package certificate

import (
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"

	"github.com/kubeskew/kubeskew/framework/yamlfile"
)

// Key is an Ed25519, ECDSA or RSA key.
type Key struct{ dsse.SignerVerifier }

// ReadPrivateKey reads the PEM file that signs.
func ReadPrivateKey(path string) (Key, error) {
	return readKey(path, signerverifier.PrivateKeyPEM, "openssl genpkey -algorithm ed25519 -out key.pem")
}

// ReadPublicKey reads the PEM file that verifies.
func ReadPublicKey(path string) (Key, error) {
	return readKey(path, signerverifier.PublicKeyPEM, "openssl pkey -in key.pem -pubout -out key.pub")
}

func readKey(path, blockType, howToMake string) (Key, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return Key{}, err
	}
	if data, err = yamlfile.Text(path, data); err != nil {
		return Key{}, err
	}
	wanted := strings.ToLower(blockType)
	// "openssl ecparam -genkey" puts a block of parameters before the key.
	block, rest := pem.Decode(data)
	for block != nil && !strings.HasSuffix(block.Type, blockType) {
		block, rest = pem.Decode(rest)
	}
	switch {
	case block == nil:
		return Key{}, fmt.Errorf("%s holds no %s in PEM form; one comes from: %s", path, wanted, howToMake)
	case strings.HasPrefix(block.Type, "ENCRYPTED") || len(block.Headers) > 0:
		return Key{}, fmt.Errorf("%s is encrypted; give the key as --key <(openssl pkey -in FILE)", path)
	}
	key, err := parseKey(pem.EncodeToMemory(block))
	if err != nil {
		return Key{}, fmt.Errorf("%s is not an Ed25519, ECDSA or RSA %s as openssl writes it: %w", path, wanted, err)
	}
	return Key{key}, nil
}

func parseKey(text []byte) (dsse.SignerVerifier, error) {
	key, err := signerverifier.LoadKey(text)
	if err != nil {
		return nil, err
	}
	switch key.KeyType {
	case signerverifier.ECDSAKeyType:
		return signerverifier.NewECDSASignerVerifierFromSSLibKey(key)
	case signerverifier.RSAKeyType:
		return signerverifier.NewRSAPSSSignerVerifierFromSSLibKey(key)
	}
	return signerverifier.NewED25519SignerVerifierFromSSLibKey(key)
}
