package manifest

import (
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Read gives the objects in a file, or in the YAML and JSON files at any depth
// of a folder. There it passes over hidden files and documents of other sorts.
func Read(path string) (objects []*unstructured.Unstructured, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readFile(path, false)
	}
	files, err := FilesIn(path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		inFile, err := readFile(file, true)
		if err != nil {
			return nil, err
		}
		objects = append(objects, inFile...)
	}
	return objects, nil
}

// FilesIn lists the files of a folder that Read reads.
func FilesIn(dir string) ([]string, error) {
	found, err := listFolder(dir)
	if err != nil {
		return nil, err
	}
	return found.files, nil
}

func readFile(path string, skipOthers bool) ([]*unstructured.Unstructured, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return decode(path, file, skipOthers)
}
