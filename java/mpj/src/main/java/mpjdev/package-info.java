/** Superclasses that programs compiled against MPJ Express refer to. */
package mpjdev;
