/** The root exception that programs compiled against MPJ Express may refer to. */
package xdev;
