package inflate

var decodeFast = decodePortable
