apiVersion: v2
name: specimen
version: 0.1.0
