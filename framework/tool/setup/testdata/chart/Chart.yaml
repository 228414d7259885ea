apiVersion: v2
name: tool
version: 0.1.0
