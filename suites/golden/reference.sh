#!/bin/sh
exec ./opconform check reference --edition 2 --require '*'
