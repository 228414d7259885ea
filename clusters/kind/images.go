package kind

import (
	"fmt"
	"regexp"

	"github.com/kubeskew/kubeskew/clusters"
)

// pins has one node image for each minor, by digest, because tags get republished.
var pins = map[int]struct {
	patch  int
	sha256 string
}{
	23: {17, "14d0a9a892b943866d7e6be119a06871291c517d279aedb816a4b4bc0ec0a5b3"},
	24: {17, "bad10f9b98d54586cba05a7eaa1b61c6b90bfc4ee174fdc43a7b75ca75c95e51"},
	25: {16, "6110314339b3b44d10da7d27881849a87e092124afab5956f2e10ecdb463b025"},
	26: {15, "c79602a44b4056d7e48dc20f7504350f1e87530fe953428b792def00bc1076dd"},
	27: {16, "2d21a61643eafc439905e18705b8186f3296384750a835ad7a005dceb9546d20"},
	28: {15, "a7c05c7ae043a0b8c818f5a06188bc2c4098f6cb59ca7d1856df00375d839251"},
	29: {14, "8703bd94ee24e51b778d5556ae310c6c0fa67d761fae6379c8e0bb480e6fea29"},
	30: {13, "397209b3d947d154f6641f2d0ce8d473732bd91c87d9575ade99049aa33cd648"},
	31: {14, "6f86cf509dbb42767b6e79debc3f2c32e4ee01386f0489b3b2be24b0a55aac2b"},
	32: {11, "5fc52d52a7b9574015299724bd68f183702956aa4a2116ae75a63cb574b35af8"},
	33: {12, "3f5c8443c620245e4d355cfe09e96a91ead32ceaa569d3f1ca9edf0cb2fe2ff4"},
	34: {11, "44e222ee2132dab25ff87301682f89eb82c7880ea3a1bf543bfe9708fd08d67d"},
	35: {8, "07b2536e30b803ed61d1677a79df6115f798ce64c80f9e22f6ed45afd09323c0"},
	36: {4, "099e049362a1526b2db71494e1947aae99bd16290d7c895f2b7ea312e3cbfaed"},
	37: {0, "a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5"},
}

// NodeImage returns the image that a version boots from.
func (o Options) NodeImage(version clusters.Version) (string, error) {
	if image, ok := o.NodeImages[version.Minor]; ok {
		return image, nil
	}
	pin, ok := pins[version.Minor]
	if !ok {
		return "", fmt.Errorf("no node image is pinned for %s: name one with --node-image 1.%d=IMAGE", version, version.Minor)
	}
	if version.Exact && version.Patch != pin.patch {
		return "", fmt.Errorf("the pinned node image of 1.%[1]d is v1.%[1]d.%[2]d: ask for 1.%[1]d, or name an image of %[3]s with --node-image 1.%[1]d=IMAGE",
			version.Minor, pin.patch, version)
	}
	return fmt.Sprintf("docker.io/kindest/node:v1.%d.%d@sha256:%s", version.Minor, pin.patch, pin.sha256), nil
}

var imageName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._:/@-]*$`)

// CheckImageName refuses what an engine could take for something other than an image, such as a flag.
func CheckImageName(image string) error {
	if !imageName.MatchString(image) {
		return fmt.Errorf("%q is not the name of an image", image)
	}
	return nil
}
